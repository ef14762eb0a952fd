"""All that is written to disk: records and their schemas, tables, exports, plots and HTML."""
