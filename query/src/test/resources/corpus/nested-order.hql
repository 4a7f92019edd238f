select distinct who from doc order by who
select max(struct(amount, id)), min(struct(amount, id)), max(array(uid, 1)), min(array(uid, 1)) from visit
select uid, max(named_struct('r', rate, 'id', id)), min(named_struct('r', rate, 'id', id)) from visit group by uid
select id from visit order by struct(amount, id)
select id from visit order by struct(amount, id) desc
select id from visit order by struct(amount, id) nulls first
select id from visit order by array(uid, id)
select id from visit order by array(uid, id) desc nulls last
select id, struct(uid, 1) = struct(uid, 1), array(uid) = array(uid), array(uid) != array(1), sort_array(array(uid, 2)) from visit
set hive.vectorized.execution.enabled=false
select id, row_number() over (order by struct(amount, id)), max(struct(amount, id)) over (), min(struct(amount, id)) over () from visit
