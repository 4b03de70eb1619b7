-- Appends an opinion to an entry's JSON list of them, and makes the entry pending.
add_opinion(A.id, A.opinion)
make_pending({A.id}, next_sequence())
return 1
