// The WebAssembly kernels, in AssemblyScript. `npm run kernels` compiles them into ../src/base/kernels/compiled.ts.
export { findBars } from "./bars";
export { boundCells, boundFloats, boundIntegers } from "./bounds";
export { encodeCells, expandCodes, startDictionary } from "./dictionary";
export { multiply, reaches, toDoubles } from "./doubles";
export { hashCells } from "./hashes";
export { compressBytes, compressNeighbours, compressRepeats, decompress } from "./lz4";
export { CODES, DICTIONARY_BYTES, DICTIONARY_OFFSETS, INPUT, OUTPUT, ROWS, SUMMARY, VALIDITY } from "./memory";
export { dropNulls } from "./nulls";
export { ascends, narrowOffsets, shiftOffsets } from "./offsets";
export { packBlocks } from "./pack";
export { hasRepeatedHash, hasTies } from "./repeats";
export { endsOfRuns, greatestDoubleOfRuns, greatestIntegerOfRuns } from "./runs";
export { joinTruths, markDoubles, markIntegers, markPairs, negateTruths, pickTrue } from "./select";
export { addDoubles, addHalves } from "./sums";
export { unpackBlocks } from "./unpack";

export { widenFloats, widenIntegers } from "./widen";
