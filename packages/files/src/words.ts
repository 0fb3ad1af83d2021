// What the command needs before it reads any file. None of it loads a reader.
export { guarded } from "./csv/formula-guard.ts";
export { typed } from "./reading.ts";
export { DATE_ORDERS, FILE_FORMATS, MODES, REPEATED_HOURS, TYPE_WORDS } from "./types.ts";
