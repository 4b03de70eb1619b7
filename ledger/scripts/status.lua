-- The counts of `status`, all of one instant. A full Redis refuses MULTI, but not this.
return {
  redis.call('HLEN', K.ENTRIES), redis.call('SCARD', K.REMOVED), redis.call('HLEN', K.PENDING),
  redis.call('HLEN', K.DEAD), redis.call('LLEN', K.WALKS), redis.call('HLEN', K.STALE),
  redis.call('ZCOUNT', K.WORKERS, A.since, '+inf'), redis.call('HLEN', K.HELD), redis.call('ZCARD', K.ASKS),
}
