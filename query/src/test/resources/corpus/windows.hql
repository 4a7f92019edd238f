select id, row_number() over (partition by dept order by id desc), rank() over (partition by dept order by age), dense_rank() over (order by dept desc), ntile(2) over (partition by dept order by id) from emp
select id, rank() over (order by age nulls first), rank() over (order by age desc nulls last), percent_rank() over (partition by dept order by id), cume_dist() over (order by salary desc) from emp
select id, rank() over (partition by dept), dense_rank() over () from emp
select count(*), max(r) from (select row_number() over () r from emp) t
select id, sum(age) over (), count(*) over (), min(name) over (partition by dept), max(seen) over (partition by dept), avg(age) over (partition by active) from emp
select id, sum(salary) over (order by id), avg(salary) over (order by id), count(salary) over (order by id), min(salary) over (order by id), sum(bonus) over (order by id) from emp
select id, sum(id) over (order by id rows between 1 preceding and 1 following), sum(id) over (order by id rows 2 preceding), sum(id) over (order by id rows between current row and unbounded following) from emp
select id, sum(id) over (order by id rows between 3 preceding and 2 preceding), count(id) over (order by id rows between 1 following and 2 following), max(id) over (order by id rows between 1 following and unbounded following) from emp
select id, avg(id) over (order by id rows between 2 preceding and current row), avg(salary) over (order by id rows between 1 preceding and current row) from emp
select id, sum(id) over (order by salary range between 500 preceding and 500 following), sum(id) over (order by bonus range between 1 preceding and 1 following) from emp
select id, count(*) over (order by hired range between 30 preceding and current row) from emp
select id, sum(id) over (order by dept, age range between unbounded preceding and current row), sum(id) over (order by dept range between current row and unbounded following) from emp
select id, sum(id) over (order by id rows between 1 following and 1 preceding) from emp
select id, sum(id) over (partition by dept rows between unbounded preceding and unbounded following) from emp
select id, sum(b) over (order by id), avg(b) over (order by id), sum(s) over (order by id) from val
select id, lag(salary, 1, 0) over (order by id), lead(name, 1, 'none') over (order by id), lag(seen) over (order by id), lag(id, 0) over (order by id), lead(hired, 10) over (order by id) from emp
select id, lag(age, 1, id) over (partition by dept order by id) from emp
select id, lag(id, 1, age) over (partition by dept order by id), id - lag(id) over (order by id) from emp
select id, lag(id, -1) over (order by id) from emp
select id, lag(a) over (order by id), first_value(m) over (order by id) from nest
select id, first_value(bonus, true) over (order by id desc), last_value(bonus) ignore nulls over (order by id), last_value(name) over (order by id rows between unbounded preceding and unbounded following), first_value(id) over (order by id rows between 1 preceding and 1 following) from emp
select id, lag(age) ignore nulls over (order by id) from emp
select id, row_number() over (order by id rows between 1 preceding and current row) from emp
select id, collect_list(id) over (order by id), sort_array(collect_set(age) over (partition by dept)), size(collect_set(dept) over (order by id)) from emp
select id, round(stddev(id) over (partition by dept), 9), round(var_samp(id) over (order by id), 9), percentile(id, 0.5) over (partition by dept) from emp
select id, sum(distinct age) over (), count(distinct dept) over (), avg(distinct age) over (partition by active) from emp
select id, count(distinct age) over (order by id) from emp
select dept, sum(salary), rank() over (order by sum(salary) desc), sum(sum(salary)) over (), round(100 * sum(salary) / sum(sum(salary)) over (), 2) from emp group by dept
select dept, count(*), row_number() over (order by dept) from emp group by dept having count(*) > 1
select dept, row_number() over (order by id) from emp group by dept
select id, sum(id) over w, rank() over v, max(id) over (v rows 1 preceding) from emp window w as (partition by dept), v as (partition by dept order by id)
select id, sum(id) over nope from emp
select id from emp where row_number() over (order by id) = 1
select id from emp qualify row_number() over (partition by dept order by id desc) = 1
select id, rank() over (order by id desc) r from emp order by r limit 2
select id from emp order by row_number() over (order by id desc)
select distinct dept, count(*) over (partition by dept) from emp
select id, row_number() from emp
select id, upper(name) over () from emp
select * from (select id, dt, row_number() over (partition by uid order by sold desc) n from sale) t where n = 1 and dt = '2021-01-01'
select * from (select id, dt, count(*) over (partition by dt) n from sale) t where dt = '2021-01-02'
select uid, min(d), count(*) from (select uid, d, date_sub(d, row_number() over (partition by uid order by d)) g from (select distinct uid, to_date(sold) d from sale where uid is not null) a) b group by uid, g
select id, sum(id) over (partition by id % 2 order by -id), rank() over (partition by 1 order by 1) from emp
select id, sum(m) over (order by id) from nothing
