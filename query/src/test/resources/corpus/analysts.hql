select id, c = v, c = 'ab', c = 'ab   ', v = 'ab ', c < v, length(c), length(v), concat(c, '|', v, '|'), cast(upper(c) as string), c in ('ab', 'abcdefgh') from kinds
select id, coalesce(c, v), coalesce(c, 'x'), if(id > 2, c, v), case when id = 1 then v else 'longer text' end, concat(v, v) from kinds
select sort_array(collect_list(distinct age)), size(collect_list(struct(id, dept))), size(collect_set(array(age))) from emp
select id, salary / 3 * 3, salary / 7 / 7, salary / -3, salary * 100 / 3, (salary + 1) / (salary - 1), salary % 3 / 2, 1 / salary, salary / (24 * 60), salary / 1e2, salary / 3L, salary / 3Y from emp
select id, price * qty * (1 - 0.15) * (1 + 0.075), price * qty / 100.0, round(price * 1.175, 2), cast(price * qty as bigint), floor(price / 10) * 10 from sale
select id, round(qty / 3, 2), round(qty * 1.0 / 3, 2), round(100.0 * qty / id, 1), concat(round(100 * qty / id, 1), '%'), concat(cast(round(price / 3, 2) as string), ' EUR'), cast(qty / 2 as int) from sale
select sum(price * qty * (1 - 0.15)), avg(price * qty), sum(price) / sum(qty), sum(qty) / sum(price), round(sum(price) / count(distinct uid), 2), avg(qty) * 1.5, avg(price) / 3 from sale
select sum(big * m * m), sum(m * m * m * m * m * m * m), avg(m * big) from kinds where id in (1, 3, 5)
select count(case when item = 'tea' then 1 end) / count(*), sum(item = 'tea') from sale
select count(case when item = 'tea' then 1 end) / count(*), sum(cast(item = 'tea' as int)), max(item = 'tea'), min(qty > 0) from sale
select date_format(sold, 'yyyy-MM') m, count(distinct uid), sum(qty) from sale group by date_format(sold, 'yyyy-MM') order by m
select from_unixtime(unix_timestamp(dt, 'yyyy-MM-dd'), 'yyyyMMdd'), regexp_replace(dt, '-', ''), datediff(dt, '2021-01-01'), date_sub(dt, 7), date_add(dt, 1 - dayofweek(dt)), pmod(datediff(dt, '1970-01-05'), 7), weekofyear(dt) from sale where region = 1
select id from sale where dt between date_sub('2021-01-04', 2) and '2021-01-04'
select id from sale where dt >= add_months(trunc('2021-02-15', 'MM'), 0) and region < 3
select id from sale where dt > 20210101
select id from sale where region = '01'
select id from sale where to_date(sold) = dt
select id from sale where sold >= dt and sold < date_add(dt, 1) and hour(sold) between 9 and 18
select a.d, count(distinct a.uid), count(distinct b.uid) from (select distinct uid, to_date(sold) d from sale) a left join (select distinct uid, to_date(sold) d from sale) b on a.uid = b.uid and datediff(b.d, a.d) = 1 group by a.d
select uid, concat_ws('>', sort_array(collect_list(concat(cast(sold as string), ':', item)))) from sale group by uid
select uid, str_to_map(concat_ws(',', collect_set(concat(item, ':', cast(id as string)))))['pot'] from sale group by uid
select item, total, round(total / sum(total) over (), 4), sum(total) over (order by total desc rows unbounded preceding) from (select item, sum(price * qty) total from sale group by item) t
select * from (select item, uid, sum(qty) q, dense_rank() over (partition by item order by sum(qty) desc) r from sale group by item, uid) t where r = 1
select dt, n, (n - lag(n) over (order by dt)) / lag(n) over (order by dt) from (select dt, sum(qty) n from sale where region < 3 group by dt) t
select case when price < 5 then 'low' when price between 5 and 20 then 'mid' else 'high' end band, count(1) from sale group by case when price < 5 then 'low' when price between 5 and 20 then 'mid' else 'high' end order by band
select s.uid, e.name, sum(s.qty) from sale s join emp e on s.uid = e.id group by s.uid, e.name having sum(s.qty) > 1 order by sum(s.qty) desc limit 2
select coalesce(e.id, s.uid) k, count(e.id), count(s.id) from emp e full join sale s on e.id = s.uid group by coalesce(e.id, s.uid)
select count(*) from sale s join emp e on case when s.uid is null then concat('r', s.id) else cast(s.uid as string) end = cast(e.id as string)
select t.* from sale t join (select uid, max(sold) last_sold from sale group by uid) m on t.uid = m.uid and t.sold = m.last_sold
select id, name from emp where name != '' and name is not null and trim(name) = name and lower(name) not like '%ob'
select id, name is null or name = '', nvl(nullif(trim(name), ''), 'n/a'), lpad(cast(id as string), 4, '0'), upper(substr(name, 1, 1)) || lower(substr(name, 2)) from emp
select id, floor(months_between('2022-01-01', hired) / 12), year('2022-01-01') - year(hired), concat(year(hired), '-Q', ceil(month(hired) / 3)), concat(year(hired), lpad(month(hired), 2, 0)) from emp
select id, (unix_timestamp(seen) - unix_timestamp(cast(hired as timestamp))) / 3600, from_unixtime(cast(1627130096789 / 1000 as bigint)), from_unixtime(1627130096789 div 1000, 'HH:mm'), from_utc_timestamp(1627130096789, 'UTC') from emp
select id, get_json_object(x, '$.a') from doc lateral view explode(split(regexp_replace(regexp_replace(js, '\\[|\\]', ''), '\\},\\{', '}|{'), '\\|')) t as x where id = 4
select id, k, v from emp lateral view explode(map('salary', salary, 'bonus', bonus)) t as k, v where id < 4
select tag, count(distinct id) from doc lateral view outer explode(tags) t as tag where tag is null or tag != 'a' group by tag
select id, x.tag from doc lateral view explode(tags) x as tag where x.tag in (select substr(item, 3) from sale)
select `_c1`, `_c0` from (select id + 1, 2 * id from emp where id = 1) t
select t.name from (select who.name from doc) t
select dept as `部门`, count(*) as `人数` from emp group by dept order by `人数` desc, `部门`
select id a, a + 1 from emp
select id a from emp where a > 1
select dept, sum(age) age from emp group by dept having age > 30
select dept, sum(age) age from emp group by dept order by sum(age) desc
select age + 1 age from emp group by age having age > 30
select id + 1 id from emp order by id + 1 desc
select -id id from emp order by -id
select dept, count(*) from emp group by dept order by 2 desc, 1 limit 2
select 1 from emp order by count(*)
select id, * from nothing
select count(t.*) from emp t
select struct(*), concat_ws('|', *) from (select name, dept from emp where id = 1) t
select id from emp where not exists (select 1 from val where val.id = emp.id + 5) and id in (select id from doc union all select 5)
select id from emp where case when active then id in (select uid from sale) else false end
select (select count(*) from emp) / (select count(*) from val)
select dept, sum(salary) / (select sum(salary) from emp) from emp group by dept
select id from emp e where id = (select max(id) from emp x where x.dept = e.dept)
select id from emp e where exists (select 1 from sale s where s.uid = e.id group by item having count(*) > 1)
select id from emp e where id in (select max(uid) from sale s where s.qty = e.id)
select id from emp e where exists (select 1 from sale s join doc d on d.id = s.id where s.uid = e.id limit 1)
select id from emp e where exists (select 1 from sale s where s.uid = e.id or s.qty = e.id)
select id from emp e where exists (select 1 from sale s where s.sold > e.seen)
select id, cast(cast(id as string) as int), cast(' 12 ' as int), cast('1e3' as int), cast('1,000' as double), cast('1.' as int), cast('.5' as double), cast('1d' as double), cast('Infinity' as double) from emp where id = 1
select cast('2021-07-24T10:00:00' as timestamp), cast('2021-07-24 10:00' as timestamp), cast('2021-07-24T10:00:00Z' as timestamp), cast('2021-13-01' as date), to_date('2021-07-24T10:00:00'), year('2021-07'), date_add('2021/07/24', 1)
select 2147483647 + 1, 9223372036854775807 + 1, -2147483648 - 1, 127Y + 1Y, 46341 * 46341, abs(-2147483648), 1 / 3, 2 div 0, 10 % 3.0, -0.0D
select id, cast(dt as string), dt + interval '1' day, datediff(dt, date '0001-01-01'), cast(dt as timestamp), year(cast('1500-03-01' as date) + interval '0' day), last_day(dt) from kinds where id != 3
select x, year(x), month(x), day(x), quarter(x), datediff(x, date '1582-10-15') from (select explode(array(date '1582-10-10', date '1500-03-01', date '0001-01-01', date '1000-12-31')) x) t
select count(*) from emp a join emp b on a.dept = b.dept join emp c on b.age = c.age left join emp d on d.id = c.id + 1 where d.id is not null
select dept, count(*) from (select dept from emp union all select item from sale) t group by dept order by 2 desc, 1
select 'all' k, count(*) n from emp union all select dept, count(*) from emp group by dept order by n desc, k
select id, null x from emp where id = 1 union all select id, cast(null as string) from doc union all select 9, 'z'
select x is null, count(x) from (select null x from emp) t group by x
