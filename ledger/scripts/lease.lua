-- Takes or renews the monitor's lease. Returns 0 while another monitor holds it.
even_when_full()
local holder = redis.call('GET', K.MONITOR)
if holder and holder ~= A.name then return 0 end
redis.call('SET', K.MONITOR, A.name, 'EX', A.seconds)
return 1
