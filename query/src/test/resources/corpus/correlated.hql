select id, (select 0.2 * avg(qty) from sale s where s.uid = e.id), (select round(sum(price), 1) from sale s where s.uid = e.id), (select count(*) * 2 from sale s where s.uid = e.id), (select count(distinct item) from sale s where s.uid = e.id), coalesce((select sum(qty) from sale s where s.uid = e.id), 0) from emp e
select id, (select sum(qty) / count(*) from sale s where s.uid = e.id) from emp e
select id, (select coalesce(sum(qty), 0) from sale s where s.uid = 100) from emp e
select id from emp e where exists (select count(*) from sale s where s.uid = e.id)
select id from sale where dt = (select dt from sale where id < 9 order by dt desc limit 1)
select id, (select count(*) from sale s where s.uid = v.uid) from visit v
select id from emp e where (select count(*) from sale s where s.uid = e.id and s.qty > e.id) < 1
select id from emp e where (select max(qty) from sale s where s.uid = e.id) is null
select id, (select count(*) from sale s where s.uid = e.id group by s.uid) from emp e
select id from emp e where exists (select 1 from sale s where s.uid = e.id limit 1)
select id from emp e where not exists (select 1 from sale s where s.uid = e.id limit 1)
select id from sale s where id in (select id from (select id, uid, row_number() over (partition by uid order by sold) r from sale) t where t.uid = s.uid and r = 1)
select id from visit v where exists (select 1 from sale s where s.uid <=> v.uid)
select id, cast(uid as string) from visit v where uid not in (select region from sale s where s.uid = v.uid)
