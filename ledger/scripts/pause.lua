-- Has producers wait while a backup is made. The mark expires, in case the backup is killed.
even_when_full()
redis.call('SET', K.BACKING_UP, '1', 'EX', A.seconds)
return 1
