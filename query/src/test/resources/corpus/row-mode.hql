set hive.vectorized.execution.enabled=false
select id, sum(qty) over (order by sold range between 3600 preceding and current row) from sale
select id, sum(id) over (order by age range between 5 preceding and 5 following), count(*) over (order by age desc range between 5 preceding and current row) from emp
select id, first_value(salary) ignore nulls over (order by id rows between current row and 2 following), last_value(age) respect nulls over (order by id) from emp
select id, first_value(id) over (order by id rows between current row and unbounded following), last_value(id) over (order by id rows between 2 preceding and 1 preceding), first_value(id) over (order by id rows between 1 following and 2 following) from emp
select id, last_value(salary, true) over (order by id rows between 1 preceding and current row), min(id) over (order by id rows between 2 preceding and 1 preceding), avg(id) over (order by id rows between 1 following and 2 following) from emp
select id, last_value(id) over (partition by dept order by age), first_value(name) over (order by age, id range between current row and current row) from emp where id != 1
select id, lag(salary, 1, 0) over (order by id) / 3, round(salary, 5), round(salary / 3, 2), cast(salary / 3 as string), cast(coalesce(salary, 0) as string) from emp
select id, sum(if(unix_timestamp(sold) - prev > 36000, 1, 0)) over (partition by uid order by sold) from (select id, uid, sold, lag(unix_timestamp(sold)) over (partition by uid order by sold) prev from sale) t
select id, i / d, (d - d) / (d - d), d * 1e308 * 10, d * 1e308 * 10 - d * 1e308 * 10 from val
select id, x = x, x > 1, x != x, x < 1, x in (1, 2) from (select id, cast(concat('NaN', substr(s, 20)) as double) x from val where id = 1) t
select max(x), min(x), sum(x), count(distinct x) from (select if(id = 2, cast('NaN' as double), d) x from val) t
select id, -d = d, -d < d, -d <=> d from val where id = 3
select percentile(id, 0.37), percentile(i, 0.999), percentile(b, 0.11), percentile(i, 0.5), percentile(id, 1), percentile(id, 0) from val
select id, percentile(i, 0.3) over (partition by id % 2), percentile_approx(d, 0.5) over (partition by id % 2) from val
