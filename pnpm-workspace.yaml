packages:
  - packages/*

# A git install runs npm in the clone first, so pnpm must replace its node_modules without asking.
confirmModulesPurge: false
