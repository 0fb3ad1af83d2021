declare module "fs-native-extensions" {
  /** Takes an exclusive kernel lock on a range of an open file, unless another descriptor holds it. */
  export function tryLock(fd: number, offset?: number, length?: number): boolean;
}
