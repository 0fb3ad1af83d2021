// Takes the lock that a swap takes, and never lets go.
import { openSync } from "node:fs";
import { tryLock } from "fs-native-extensions";

console.log(tryLock(openSync(JSON.parse(process.argv[2]).path, "r+")) ? "locked" : "busy");
setTimeout(() => {}, 60_000);
