import { describe, it, type TestContext } from "node:test";

import { fixture } from "../fixtures";
import { CodeServer } from "./codeServer";
import { Workbench } from "./workbench";

const FILES = {
  "saxpy.s": fixture("saxpy-gfx942.s"),
  ".vscode/settings.json": JSON.stringify({ "gcnls.server.path": "./no-such-server" }),
};

async function openSaxpy(test: TestContext, options: { trusted: boolean }): Promise<Workbench> {
  const codeServer = new CodeServer();
  test.after(() => codeServer.stop());
  const vscode = new Workbench((await codeServer.start(FILES, options)).page);
  await vscode.open("saxpy.s");
  return vscode;
}

describe("a workspace's server path that leads nowhere", () => {
  it("is ignored in an untrusted workspace", async (test) => {
    const vscode = await openSaxpy(test, { trusted: false });
    await vscode.seeProcessor(/gfx942/);
    await vscode.screenshot(test.name);
  });

  it("is reported in a trusted workspace", async (test) => {
    const vscode = await openSaxpy(test, { trusted: true });
    await vscode.seeProcessor(/gcnls stopped/);
    await vscode.screenshot(test.name);
  });
});
