"""The frontier that workers share. The Lua files are joined into one script, in the order of `connection.PARTS`."""
