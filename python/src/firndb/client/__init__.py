"""The client of the engine, which is Firn's TypeScript library in a child process. It knows no call by name."""
