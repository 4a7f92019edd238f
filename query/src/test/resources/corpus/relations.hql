select e.id, v.id from emp e join val v on e.id = v.i
select e.id, v.id from emp e right join val v on e.id = v.i
select e.id, v.id from emp e full join val v on e.id = v.i and v.id > 1
select e.id, v.id from emp e full outer join val v on e.id > v.i + 5
select e.id, v.id from emp e left join val v on e.id = v.i or e.id = v.id + 4
select e.id, v.id from emp e join val v on e.age <=> v.i
select e.id, v.id from emp e join val v on e.id + 5 = v.s
select e.id, v.id from emp e join val v on e.bonus = v.d
select v.id, w.id from val v join val w on v.b = w.s
select k.id, v.id from kinds k join val v on k.m = v.i
select k.id, v.id from kinds k join val v on k.c = v.s
select a.id, b.id from kinds a join kinds b on a.c = b.v
select a.id, b.id from kinds a join kinds b on a.w = b.big or a.w = b.m
select e.id, k.id from emp e join kinds k on e.hired = k.dt and e.seen > k.ts
select e.id, s.id from emp e join sale s on e.seen <= s.sold and s.id < 3
select e.id from emp e left semi join sale s on e.id = s.uid and s.qty > 1
select e.id from emp e left semi join sale s on e.id = s.uid and e.age > s.qty * 5
select s.id from emp e left semi join sale s on e.id = s.uid
select e.id from emp e anti join sale s on e.id = s.uid
select e.id, d.id from emp e, doc d where e.id = d.id + 3
select count(*) from emp cross join val cross join doc
select count(*) from emp e left join nothing n on true
select e.id, n.s from emp e left join nothing n on e.id = n.id where e.id < 3
select e.id, t.one from emp e left join (select id, 1 one from doc) t on e.id = t.id
select e.id, v.id, d.id from emp e left join val v on e.id = v.i join doc d on d.id = e.id right join txt t on t.id = d.id where t.id < 6
select * from (select id, dept from emp) e left join (select i, id from val where id < 3) v using (id)
select * from (select dept, id from emp) e full join (select i, id from val where id > 5) v using (id)
select v.id from emp e join val v using (id)
select id from emp join val on emp.id = val.id
select 1 from emp join emp on true
select * from (select e.id, v.id from emp e join val v on e.id = v.id) t
select e.*, d.id from (select id, name from emp) e join doc d on e.id = d.id
select /*+ MAPJOIN(e) */ e.id, s.id from emp e left join sale s on e.id = s.uid
select /*+ MAPJOIN(s), STREAMTABLE(e) */ e.id, s.id from emp e full join sale s on e.id = s.uid
select a.id, b.id from nest a join nest b on a.a = b.a
select e.id from emp e join val v on e.id in (select id from doc)
select id, dt, region from sale
select id from sale where dt = '2021-01-01' and region = 2
select id from sale where dt >= '2021-01-02' and dt < '2021-02'
select id from sale where month(dt) = 2 or qty > 5
select id from sale where dt = date '2021-01-02' and region in ('1', 3)
select id from sale where region is null
select id from sale where dt is null
select id from sale where dt is not null and region != 1
select id from sale where dt = '__HIVE_DEFAULT_PARTITION__'
select id from sale where (region = 1 and qty = 1) or (region = 2 and qty = 4)
select id from sale where dt = 'none'
select count(*), max(dt), count(distinct region) from sale where region < 3
select id from sale where dt = (select max(dt) from sale where region = 1)
select e.id, s.id from emp e left join sale s on e.id = s.uid and s.region = 2
select e.id, s.id from emp e left join sale s on e.id = s.uid where nvl(s.region, 1) = 1
select e.id, r from emp e left join (select uid, nvl(region, 0) r from sale) s on e.id = s.uid where r is null
select a.id, b.id from sale a left join sale b on a.region = b.region and a.id < b.id where b.region is null
select a.id, b.id from sale a left join sale b on a.uid = b.uid and a.region = 2 and b.region = 1
select a.id, b.id from sale a full join sale b on a.region = b.region and a.qty = b.qty + 1 where a.region = 1 or a.region is null
select a.id, b.id from sale a, sale b where a.dt = b.dt and a.dt = '2021-01-01' and a.id < b.id
select * from (select id, region from sale order by id limit 3) t where region = 2
select * from (select id, region r from sale union all select id, 2 from doc) t where r = 2
select item, sum(qty * price), sum(qty * price) / sum(qty), count(distinct uid), min(sold) from sale group by item order by 2 desc
select substr(dt, 1, 7) m, sum(case when item = 'tea' then qty else 0 end), max(if(item = 'pot', price, null)) from sale where region > 0 group by substr(dt, 1, 7)
select id from emp where id in (select uid from sale)
select id from emp where id not in (select uid from sale)
select id from emp where id not in (select uid from sale where uid is not null)
select id from emp where age not in (select id from nothing)
select id, id in (select uid from sale), age in (select id from nothing) from emp
select id from val where s in (select id from txt)
select id from emp where seen in (select sold - interval '9' hour from sale)
select id from emp e where id in (select uid from sale s where s.qty < e.age)
select id from emp e where id not in (select uid from sale s where s.id = e.id)
select id from emp e where not exists (select * from sale where uid = e.id)
select id from emp e where exists (select 1 from sale s where s.uid = e.id and s.price > e.salary / 100) or id = 6
select id from emp e where exists (select count(*) from sale s where s.uid = e.id)
select id from emp where exists (select 1 from nothing)
select id from emp e where salary > (select avg(salary) from emp x where x.dept = e.dept)
select id from emp e where (select count(*) from sale s where s.uid = e.id) = 0
select id from emp e where id > (select count(*) from sale s where s.uid < e.id)
select id, (select s from nothing), upper((select max(item) from sale)) from emp where id = 1
select id, (select item from sale s where s.uid = e.id) from emp e
select id from emp e where exists (select 1 from sale s where upper(s.item) = 'TEA' and substr(e.name, 1, 1) = 'A' and s.uid = e.id)
select id from emp e where exists (select 1 from sale s where s.uid = e.id and exists (select 1 from doc d where d.id = s.qty))
select dept from emp group by dept having count(*) > (select count(*) from nest where id = 1)
select dept from emp e group by dept having exists (select 1 from emp x where x.dept = e.dept and x.active)
select id from emp where id > all (select qty from sale where qty < 4)
select id from emp where id < any (select qty from sale where qty < 4)
select id from emp where id <> all (select uid from sale)
select id from emp where id > all (select id from nothing)
select id from emp where id in (select id, name from emp)
select id from emp where (id, id) in (select uid, qty from sale)
select id from emp where id in (select id from val order by id desc limit 4)
select id from emp where id in (select 1 union all select 2)
select id from emp union select i from val
select id, name from emp union all select b, s from val
select salary from emp union all select i from val
select salary from emp union all select d from val
select m from kinds union all select big from kinds
select f from kinds union all select m from kinds
select c from kinds union all select v from kinds
select hired from emp union all select seen from emp
select id from emp union all select name from emp
select hired from emp union all select name from emp
select active from emp union all select id from emp
select 1, 2 union all select 1
select id from emp union all select id from doc order by id desc limit 3
(select id from emp order by id limit 1) union all (select id from val order by id desc limit 1)
select age from emp intersect select age from emp where id > 3
select uid from sale intersect all select qty from sale
select uid from sale except select id from nest
select uid from sale except all select qty from sale
select id from emp minus select id from doc
select id from emp union all select id from doc intersect select id from nest
select 1 a union select 1 union all select 1
with t as (select dept, count(*) n from emp group by dept) select a.dept, b.dept from t a join t b on a.n > b.n
with emp as (select 1 id) select * from emp
with t(a, b) as (select id, name from emp) select b from t where a = 1
with t as (select * from t) select * from t
with a as (select 1 x) select * from (with b as (select x + 1 y from a) select y from b) t
with t as (select id from doc) select id from emp where id not in (select id from t)
values (1, 'a'), (2.5, null)
select * from (values (1 as a, 'x' as b), (2, 'y')) t where a = 2
select b from table(values (1, 'x'), (2, 'y')) as t(a, b)
select id, x from emp, lateral table(values (id), (id * 2)) as t(x) where id < 3
select id from emp order by name desc, id
select id from emp order by age nulls first, id desc
select id from emp order by seen desc nulls last
select id from emp order by active, hired desc, id
select id from txt order by s
select id from kinds order by c desc
select id from val order by cast(s as double), id
select id from emp order by length(name) desc, -id
select -id id from emp order by id
select -id id from emp e order by e.id
select id + 1 x from emp order by x * -1
select * from nest order by 1 desc
select id from nest order by a desc
select id from emp order by 2
select id from emp order by id limit 0
select id from emp order by id limit 100, 1
select * from (select id from emp order by id desc limit 3) t order by id
select count(*) from (select * from emp limit 2) t
select id, x from nest lateral view explode(a) t as x
select id, p, x from nest lateral view posexplode(a) t as p, x where p > 0
select id, k, x from nest lateral view explode(m) t as k, v lateral view explode(v) u as x
select id, t.k, t.v from nest lateral view inline(s) t
select id, e.k from nest lateral view explode(s) t as e
select id, col from nest lateral view explode(a) t
select * from nest lateral view explode(array(1)) t as x
select id, w from txt lateral view explode(split(s, ',')) t as w where id in (3, 5, 9)
select id, k, v from doc lateral view outer explode(attrs) t as k, v
select id, a, b from doc lateral view json_tuple(js, 'a', 'b') t as a, b
select h, q from (select 'http://example.com/p?x=1' u) s lateral view parse_url_tuple(u, 'HOST', 'QUERY:x') t as h, q
select date_add('2021-01-30', p) from (select 1) o lateral view posexplode(split(space(3), ' ')) t as p, x
select x, sum(id) from nest lateral view explode(a) t as x group by x order by x
select n.id, e.name from (select id, x from nest lateral view explode(a) t as x) n join emp e on e.id = n.x
select explode(m) as (k, v) from nest
select explode(a) x from nest order by x desc limit 2
select posexplode(collect_list(id)) from nest
select explode(id) from nest
select id from nest lateral view explode(m) t as k
select transform(id, name, bonus, seen) using 'cat' as (a int, b string, c double, d timestamp) from emp
select transform(id, name) using 'tr a-z A-Z' as i, n, extra from emp
select transform(a, m, s) using 'cat' as a, m, s from nest
select transform(id, dept) row format delimited fields terminated by ',' using 'cat' as line from emp
select transform(id) using 'false' from emp
select id from txt tablesample(bucket 2 out of 3 on s)
select id from emp tablesample(bucket 1 out of 3 on id, dept) e
select id from sale tablesample(bucket 2 out of 2 on id + 1) where region = 1
select count(*) from emp tablesample(2 rows)
select id from emp tablesample(bucket 1 out of 2)
select regexp_extract(input__file__name, '^file:/+', 0), regexp_extract(input__file__name, 'region=\\d', 0) from sale where id = 3
select * from nowhere
