"""All that is known about Redis keys, streams and Lua."""
