"""What can be done with crawls, in one place for the dashboard, the MCP server and the Python API."""
