select count(*), count(s), sum(id), avg(id), min(s), max(m), sum(m), avg(m), stddev(id), collect_list(s), percentile(id, 0.5) from nothing
select s, count(*) from nothing group by s
select s, count(*), grouping__id from nothing group by s with rollup
select sum(t), sum(sm), sum(f), sum(m), avg(t), avg(m), avg(f), min(f), max(big), min(c), max(v), min(bin), max(dt), min(ts) from kinds
select sum(big), avg(big) from kinds where id != 2
select sum(w), avg(w) from kinds where id > 1
select sum(i), sum(b), avg(i), avg(b), sum(d), avg(d), sum(s) from val
select avg(salary), avg(salary * 1.111), avg(age), avg(distinct salary), sum(distinct age), sum(distinct salary), max(distinct id), avg(id / 3) from emp
select dept, avg(salary), sum(salary) / count(*), round(avg(bonus), 2), max(salary) - min(salary), count(distinct age), count(age) from emp group by dept
select variance(salary), var_samp(salary), stddev_pop(bonus), stddev_samp(age), std(id), var_pop(age) from emp
select dept, variance(id), var_samp(id), stddev(id), stddev_samp(id) from emp group by dept
select round(corr(id, bonus), 9), round(covar_pop(id, bonus), 9), round(covar_samp(id, salary), 6), round(regr_slope(bonus, id), 9), round(regr_r2(bonus, id), 9), regr_count(bonus, id), regr_avgx(bonus, id) from emp
select percentile(age, 0.3), percentile(id, array(0, 0.1, 1)), percentile_approx(bonus, 0.5), percentile_approx(salary, array(0.25, 0.75), 100) from emp
select percentile(bonus, 0.5) from emp
select percentile_cont(0.3) within group (order by id), percentile_disc(0.3) within group (order by id desc), percentile_cont(salary, 0.5) from emp
select rank(3) within group (order by id), dense_rank(30) within group (order by age) from emp
select histogram_numeric(id, 2) from emp
select collect_list(id), collect_set(dept), collect_list(name), collect_set(hired), collect_list(seen), collect_set(active) from emp
select dept, concat_ws(',', collect_list(name)), size(collect_set(age)), collect_list(id)[0] from emp group by dept
select max(struct(salary, id)).col2, min(named_struct('a', age, 'n', name)) from emp where id in (1, 2, 3)
select max(a), min(a), count(a), count(distinct a) from nest
select count(null), sum(1), max('a'), min(null), count(distinct 1), avg(2), collect_list(1) from emp
select count(*), sum(2)
select sum(hired) from emp
select count(id, name) from emp
select sum(count(*)) from emp
select id from emp where sum(id) > 1
select count(*) from emp group by count(*)
select count(distinct dept), count(distinct age), sum(id), count(distinct if(active, id, null)), count(distinct name, dept) from emp
select upper(dept), count(*) from emp group by upper(dept)
select id % 2 + 1, sum(id) from emp group by id % 2
select id + 1 from emp group by id % 2
select case when age > 26 then 'a' else 'b' end k, count(*) from emp group by case when age > 26 then 'a' else 'b' end
select dept, count(*) from emp group by 1
select 'x', count(*) from emp group by 'x'
select count(*) from nothing group by 1
select dept from emp group by dept, dept
select * from (select dept, active from emp) t group by dept, active
select * from emp group by id
select seen, count(*) from emp group by seen
select c, count(*) from kinds group by c
select who.name, count(*) from doc group by who.name
select tags, count(*) from doc where id < 3 group by tags
select dept from emp group by dept having sum(salary) > 1600 and count(*) > 1
select dept, sum(salary) salary from emp group by dept having sum(salary) > 1600
select dept, sum(salary) total from emp group by dept having total > 1600 order by total desc
select upper(dept) u from emp group by upper(dept) having u = 'ENG'
select dept d from emp group by dept having dept > 'f' order by d
select count(*) from emp having count(*) > 1
select count(*) from emp having count(*) > 100
select id from emp having id > 1
select dept from emp group by dept having age > 1
select dept from emp group by dept order by count(*) desc, dept
select dept, max(id) from emp group by dept order by max(id) desc
select dept, max(id) id from emp group by dept order by id desc
select count(*) c from emp group by dept order by dept
select dept, active, count(*), grouping__id, grouping(dept), grouping(active, dept) from emp group by dept, active with cube
select dept, active, sum(id) from emp group by rollup(dept, active) order by grouping__id, dept, active
select dept, age, sum(age), count(age) from emp group by cube(dept, age) having grouping(age) = 1
select dept, active, count(*) from emp group by grouping sets ((dept, active), active, ())
select dept, active, grouping__id from emp group by grouping sets (active, (dept, active))
select dept, count(*) from emp group by dept grouping sets (dept, dept)
select dept, active, count(*), grouping__id from emp group by dept, active grouping sets (dept)
select dept, count(*) from emp group by dept grouping sets (dept, active)
select coalesce(dept, 'all'), count(distinct age), avg(salary) from emp group by dept with rollup
select year(hired), nvl(upper(dept), 'ALL'), count(*) from emp group by year(hired), upper(dept) with rollup
select * from (select dt, region, count(*) n from sale where region > 0 group by dt, region with rollup) t where dt is null
select dept, grouping__id from emp group by dept
select count(*) from emp group by ()
select distinct age % 2, active from emp order by 1, 2
select distinct * from (select dept, 1 one from emp) t
select distinct count(*) from emp group by dept
select distinct upper(dept) from emp order by upper(dept)
select distinct dept from emp order by id
select distinct dept d from emp order by dept desc
select distinct seen from emp order by seen desc limit 2
select distinct a from nest
