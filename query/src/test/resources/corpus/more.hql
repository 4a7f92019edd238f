select id, sum(id) over (order by salary desc nulls last range between 500 preceding and current row), sum(id) over (order by hired desc nulls last range between 31 preceding and 31 following) from emp
select id, sum(id) over (order by age nulls first range between 5 preceding and current row), sum(id) over (order by age range between 10 preceding and 1 preceding) from emp
select id, sum(id) over (order by id range between 1 following and 3 following), sum(id) over (order by id desc range between 2 preceding and 1 preceding) from emp
select id, sum(id) over (order by id rows between 0 preceding and 0 following) from emp
select id, sum(id) over (partition by dept range between unbounded preceding and current row), count(*) over (cluster by dept) from emp
select id, sum(distinct age) over (order by id), count(distinct age) over (order by id rows between 1 preceding and current row) from emp
select id, ntile(10) over (order by id), ntile(4) over (order by id desc), percent_rank() over (partition by id order by id) from emp
select id, avg(m) over (), avg(big) over (partition by id % 2), sum(t) over (order by id), min(c) over (order by id), avg(f) over () from kinds where id != 2
select id, stddev(id) over (), variance(salary) over (partition by dept), stddev_samp(id) over (partition by dept) from emp
select corr(id, bonus), covar_pop(id, bonus), covar_samp(id, age), regr_intercept(bonus, id), regr_sxx(bonus, id) from emp
select stddev(distinct age), variance(s), avg(cast(id as string)) from emp, (select '2' s) o
select sum(c), avg(v), sum(null), avg(null) from kinds
select sum(null) from kinds
select max(attrs) from doc
select distinct attrs from doc
select attrs from doc union select attrs from doc
select dept, count(*), grouping__id from emp group by dept with cube having grouping__id = 1
select dept, 'x', count(*) from emp group by dept, 'x' with rollup
select id % 2, id % 2 + 1, count(*), grouping(id % 2) from emp group by id % 2 with rollup
select dept, count(*), rank() over (partition by grouping__id order by count(*) desc) from emp group by dept with rollup
select dept, active, count(*) from emp where id > 100 group by dept, active grouping sets (dept, active)
select dept, collect_set(active), percentile(id, 0.5) from emp where id != 2 and id != 4 and id < 4 group by dept with rollup having dept is not null
select id, i in (select qty from sale), i not in (select qty from sale where qty is not null) from val
select id, id > all (select uid from sale), id < any (select uid from sale) from emp
select id from emp where age >= all (select age from emp)
select id from emp where not (id > any (select qty from sale))
select id from emp where salary in (select i * 1000 from val where id = 7)
select id from val where b in (select s from val)
select id from emp where name in (select c from kinds union all select 'bob')
select id from emp e where (select max(qty) from sale s where s.uid = e.id) is null
select id from emp e where not exists (select 1 from sale s where s.uid = e.id and s.region = 2)
select 1 union all select 'a'
select 1.5 union all select 2D union all select null
select cast(1 as tinyint) union all select 1L union all select 1.25
select date '2021-01-01' union all select '2021-01-02'
select b from val union all select m from kinds
select m from kinds union all select b from val
select w from kinds union all select big from kinds
select b from val union all select f from kinds
select array(1) union all select array(2L)
select struct(1, 'a') union all select struct(2, 'b')
select id from emp except select id from doc except select 5
select age from emp intersect select null
select id, name from emp where id < 3 union select id, name from emp where id < 4 order by name
select * from emp e join doc d using (id) join nest n using (id)
select e.*, v.* from (select id, dept from emp) e join (select id, i from val) v using (id)
select count(*) from emp e left join doc d
select e.id, d.id from emp e left join doc d on e.id > 4
select e.id, d.id from emp e full join doc d on false
select e.id from emp e left semi join nothing n on true
select e.id from emp e left semi join doc d on e.id > d.id + 3
select * from nest n left semi join doc d on n.id = d.id and d.id > 1
select count(*) from emp e join val v on e.id = v.id and v.i
select a.id, b.id from val a join val b on a.d = b.i
select e.id, s.id from emp e join sale s on e.hired < s.dt and s.id = 1
select id, cast(id as decimal), cast(salary as decimal(10)), cast(bonus as decimal(3,0)), cast(salary as int), cast(salary as boolean), cast(hired as boolean) from emp
select id, name || id, id || '', -id || 'x', concat(null, id), concat(id, id), concat(bonus, bonus), upper(id), trim(id), length(hired) from emp where id = 1
select id, name || id, concat(id, id), concat(bonus, bonus), lpad(id, 3, '0'), instr(id, 1), split(id, ','), regexp_replace(hired, '-', ''), replace(seen, ' ', 'T') from emp where id < 3
select id, round(id / 3), round(b, -3), round(d, -1), ceil(i / 2), floor(-d), pow(i, 2), log(d), abs(d), i * 1.0 / 3, i + 0.5F from val where id != 4
select id, tags[id - 1], attrs[concat('', 'x')], who.age + 1, size(tags) > 0, array_contains(map_keys(attrs), 'x') from doc where id < 3
select map(1, 'a')[1L], map('1', 'a')[1], array(1, 2)[1Y], map(1.5, 2)[1.5]
select id, map(1, 'a', 2, 'b')[id], array('a', 'b')[id % 2], str_to_map('1:x')[cast(id as string)], map('a', 1, 'b', 2.5)['a'] from emp where id < 4
select year(id), month(salary) from emp
select to_date(hired), to_date(null), year(null), datediff(null, hired), date_add(hired, null), date_add(null, 1), substr(null, 1), length(null), upper(null), null like 'a', null in (1) from emp where id = 1
select date_add(hired, 1L) from emp
select id, if(id = 1, hired, seen), coalesce(seen, hired), greatest(hired, seen), nvl(seen, '2000-01-01'), case when id = 1 then 1.5F else salary end from emp where id < 5
select id, case name when null then 1 when 'bob' then 2 else 3 end, case id when '1' then 'one' when 2.0 then 'two' end, case when null then 1 else 0 end from emp
select 1 where 1 = 0
select count(*) where false
select 1 limit 0
