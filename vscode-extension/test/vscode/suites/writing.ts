import assert from "node:assert/strict";
import { it } from "node:test";

import type { Session } from "../session";

const TILE = `; gcnls: target=gfx942
.set base, 4
.macro square to, from
  v_mul_f32 \\to, \\from, \\from
.endm
tile:
  s_load_dwordx2 s[2:3], s[0:1], 0
  v_cmp_gt_u32 vcc, 16, v0
  v_accvgpr_write_b32 a1, v0
  square v69, v0
  v_add_f32 v[base+1], s7, v69
.if base > 8
  v_mov_b32 v2, s4
.endif
  s_waitcnt lgkmcnt(0)
  global_store_dword v0, a1, s[2:3]
  s_endpgm
`;

export const files = { "tile.s": TILE };

export function define(session: Session): void {
  async function openTile() {
    await session.vscode.open("tile.s");
    await session.vscode.seeProcessor(/gfx942/);
    return session.vscode;
  }

  it("a quick fix gives this processor's cache modifier", async () => {
    const vscode = await openTile();
    await vscode.goTo(TILE, "\n  s_endpgm");
    await vscode.insert(" glc");
    await vscode.seeProblems(/Errors: 1\b/);
    await vscode.applyQuickFix(/sc0/, "quick-fix");
    await vscode.line(/s\[2:3\]\ssc0/).waitFor();
    await vscode.seeProblems(/No Problems/);
  });

  it("a rename reaches every use", async () => {
    const vscode = await openTile();
    await vscode.goTo(TILE, "ase, 4");
    await vscode.rename("first");
    for (const line of [/\.set\sfirst,/, /v\[first\+1\]/, /\.if\sfirst\s>/]) {
      await vscode.line(line).waitFor();
    }
    assert.equal(await vscode.line(/base/).count(), 0);
  });

  it("a call's hover shows what it becomes", async () => {
    const vscode = await openTile();
    await vscode.goTo(TILE, "uare v69");
    await vscode.seeHover(/v_mul_f32\sv69,\sv0,\sv0/);
  });
}
