select id, cast(1.5 as decimal(10,3)), cast(0 as decimal(6,2)), cast(null as decimal(6,2)), 1.50, 1.5 + 1.5, 1.0 / 4, round(2.50, 1) from emp where id < 3
select id, salary * cast(2 as decimal(10,4)), salary / cast(3 as decimal(10,4)), salary + cast(0 as decimal(20,10)), cast(1 as decimal(20,10)) / salary, salary * (1.5 + 1.5), salary / (1 + 2) from emp where id < 3
select id, id * 1.0, id * 1.00 / 3, id * 100.0 / 7, 1.0 * id / age, id / 3.0, id + 0.10, 100 * salary / 7, salary / 100L from emp where id < 3
select id, coalesce(salary, cast(0 as decimal(20,6))), if(active, salary, 0), if(active, salary, 0.000), nvl(salary, 0), if(active, 1, 0.5), if(active, 1.50, 2.50), coalesce(salary, 1000000000) from emp
select id, 1 / coalesce(salary, 1), 1 / if(active, salary, 1), 1 / case when active then salary else 1 end, 1 / nvl(salary, 1), 1 / nullif(salary, 0) from emp
select sum(case when active then salary else 0 end) / sum(coalesce(salary, 0)), sum(if(active, salary, 0)) / sum(nvl(salary, 0)), avg(case when active then 1.0 else 0 end), avg(if(active, 1.0, 0.0)), sum(1.50), sum(cast(1 as decimal(9,3))) from emp
select id, case when active then salary else id end, case when active then salary end, case when active then salary when id = 2 then null else 0 end, if(active, salary, null), greatest(salary, 0), least(salary, 1.000) from emp
select x, x / 3, x * salary from (select cast(1.5 as decimal(10,4)) x, salary from emp where id = 1) t
select salary from emp where id = 1 union all select 0
select 1.5 from emp where id = 1 union all select cast(2 as decimal(10,4)) from emp where id = 1
select salary, salary / 3, salary * 2 from emp where salary = 2000
select c, v, m from kinds where c = 'ab' and v = 'ab' and m = 999.99
select id, case when 1 = 1 then id else 2.5 end, if(1 = 1, id, 'a'), coalesce(1, salary), case when 1 = 0 then salary else 1 end from emp where id < 3
select k, sum(v) from (select 'a' k, coalesce(price, 0) v from sale union all select 'b', 0.0 from emp union all select 'c', if(active, salary, 0) from emp) t group by k
select e.dept, s.item, sum(s.qty) from emp e join sale s on e.id = s.uid and e.dept = 'eng' group by e.dept, s.item with rollup
select e.id, s.item, sum(s.qty) from emp e join sale s on e.id = s.uid where s.uid = 1 group by e.id, s.item with rollup
select coalesce(price, 0) from sale union all select 0 from emp
select coalesce(price, 0) from sale union all select 0.0 from emp
select sum(v) from (select coalesce(price, 0) v from sale union all select 0 from emp) t
select e.id, s.item, count(*) from emp e, sale s where e.id = s.uid and s.uid = 1 group by e.id, s.item with rollup
select s.uid, s.item, count(*) from emp e left join sale s on e.id = s.uid where e.id = 1 group by s.uid, s.item with rollup
select uid, region, count(*) from sale where uid = region and region = 1 group by uid, region with rollup
