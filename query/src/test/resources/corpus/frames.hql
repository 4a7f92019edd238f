select id, count(*) over (order by hired range between 31 preceding and 29 preceding), count(*) over (order by hired range between 29 following and 31 following) from emp where hired is not null
select id, sum(id) over (order by id range between unbounded preceding and 1 preceding), sum(id) over (order by id range between 1 following and unbounded following) from emp
select id, sum(id) over (order by id range between 1 preceding and 1 preceding), sum(id) over (order by id desc range between 1 preceding and 1 following) from emp
select id, lag(salary, 1, 0.5) over (order by id), lag(bonus, 1, 0) over (order by id), lag(name, 1, 0) over (order by id), lag(hired, 1, date '2000-01-01') over (order by id) from emp
select id, lag(salary, 1, -1) over (order by id), lead(cast(id as bigint), 1, -1) over (order by id), lead(bonus, 1, 9.5) over (order by id), lead(cast(hired as string), 1, '9999-12-31') over (order by id) from emp
select id, lead(hired, 1, '9999-12-31') over (order by id), lead(seen, 1, '9999-12-31 00:00:00') over (order by id) from emp
set hive.vectorized.execution.enabled=false
select id, lag(age, 1, 300) over (order by id), lag(salary, 1, 0.555) over (order by id), lag(hired, 1, '2000-01-01') over (order by id) from emp
select id, sum(id) over (order by id range between 1 following and 3 following), sum(id) over (order by id desc range between 2 preceding and 1 preceding) from emp
