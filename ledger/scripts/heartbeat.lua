-- Notes that a worker is alive, and forgets those that have gone silent.
even_when_full()
redis.call('ZREMRANGEBYSCORE', K.WORKERS, 0, A.since)
redis.call('ZADD', K.WORKERS, A.now, A.name)
return 1
