import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { chmod } from "node:fs/promises";
import path from "node:path";
import { it } from "node:test";

import { type Session, WORKSPACE_SERVER } from "../session";

export const files = {
  "trust.s": "; gcnls: target=gfx942\ns_endpgm\n",
  [WORKSPACE_SERVER]: '#!/bin/sh\n: > "$0.ran"\nexit 1\n',
};

export function define(session: Session): void {
  it("a workspace's server runs only once the workspace is trusted, and its failure is reported", async () => {
    const { vscode, folder } = session;
    const program = path.join(folder, WORKSPACE_SERVER);
    await chmod(program, 0o755);
    await vscode.open("trust.s");
    await vscode.seeRestrictedMode();
    await vscode.seeProcessor(/gfx942/);
    assert.ok(!existsSync(`${program}.ran`));

    await vscode.trustWorkspace();
    await vscode.open("trust.s");
    await vscode.seeProcessor(/gcnls stopped/);
    assert.ok(existsSync(`${program}.ran`));

    await session.configure({});
    await vscode.seeProcessor(/gfx942/);
    await vscode.runCommand("Notifications: Clear All Notifications");
  });
}
