// Chromium and `firn ui`, for tests, benchmarks and the README's picture.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { start } from "./processes.ts";
import { findChromium } from "./tools.ts";

/** It can find no host but loopback. */
export const launchBrowser = () =>
  chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });

export const LAPTOP = { width: 1366, height: 768 };

/** `command` is the path of the command's script. `urlOf` gives the address of a view. */
export async function startUi(command, args, options = {}) {
  const { child, done } = start(process.execPath, [command, "ui", "--no-open", ...args], options);
  const failed = done.then(({ stderr }) => Promise.reject(new Error(stderr)));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  const { origin, hash } = new URL(line);
  return {
    origin,
    token: hash.replace("#token=", ""),
    pid: child.pid,
    urlOf: (route = {}) => `${origin}/?${new URLSearchParams(route)}${hash}`,
    stop() {
      child.kill("SIGINT");
      return done;
    },
  };
}
