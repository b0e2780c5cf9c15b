"""The process that reads a workbook. It starts often, so it imports neither pandas nor pydantic."""
