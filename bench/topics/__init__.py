"""One module for each table of docs/performance.md. bench/README.md says how to add one."""
