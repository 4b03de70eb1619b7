-- Sets a fact about the ledger, unless another process has. A worker must be able to join a full Redis.
even_when_full()
return redis.call('HSETNX', K.META, A.name, A.value)
