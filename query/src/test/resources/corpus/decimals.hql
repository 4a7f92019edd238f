select country, sum(case when amount > 0 then amount else 0 end), sum(case when amount < 0 then -amount end), count(case when score > 0.3 then 1 end) from visit group by country
select sum(if(amount > 10, amount * rate, 0)), avg(coalesce(amount, 0)), sum(nvl(rate, 0)), avg(case when uid = 1 then amount else 0.0 end) from visit
with t as (select id, case when amount > 0 then amount else 0 end pos, coalesce(rate, 0) r from visit) select id, pos, r, pos * r, pos / 7, cast(pos as string) from t
select sum(case when item = 'tea' then qty * price else 0 end) tea, sum(case when item = 'cup' then qty * price else 0.00 end) cup, sum(case when item = 'pot' then 1.5 else 0 end), avg(case when qty > 1 then price end), max(case when qty > 1 then price else 0 end) from sale
select sum(cast(ymd as bigint)), sum(cast(amount as decimal(38,18))), avg(cast(amount as decimal(38,18))), sum(cast(amount as decimal(38,18)) * rate), sum(cast(amount as decimal(38,18))) / sum(cast(rate as decimal(38,18))) from visit
select country, max(amount) - avg(amount), sum(amount) - sum(cents) / 100, 1 - sum(if(amount > 10, amount, 0)) / sum(amount), coalesce(sum(rate), 0) + 0.5, if(count(*) = 0, 0, sum(amount) / count(*)) from visit group by country
select case when sum(rate) = 0 then 0 else round(sum(amount) / sum(rate), 2) end, case when count(*) > 0 then sum(uid) / count(*) else 0 end, nvl(round(avg(rate), 2), 0), nvl(max(amount), -1) from visit group by uid
select id, amount * case when uid = 1 then 0.9 when uid = 2 then 0.85 else 1 end, amount - if(uid = 1, 5, 0), amount + coalesce(rate, 0) - 1, case when amount > 50 then amount - 10.5 else amount end from visit
select coalesce(rate, 0), 1 / coalesce(rate, 1), if(uid = 1, rate, 0) * 2, nvl(rate, 0), coalesce(rate, amount), coalesce(rate, uid), cast(coalesce(rate, 0) as string), round(coalesce(rate, 0), 2) from visit
select coalesce(rate, 0), count(*) from visit group by coalesce(rate, 0)
select r, r * 2, 1 / r from (select coalesce(rate, 0) r from visit) t
select r, r * 2, 1 / r from (select coalesce(rate, 0) r from visit group by coalesce(rate, 0)) t
select s, s * 2, 1 / s from (select sum(coalesce(rate, 0)) s from visit) t
select coalesce(rate, 0) from visit union all select rate from visit
select coalesce(if(uid = 1, rate, 0), 0), if(uid = 2, coalesce(rate, 0), 1), abs(coalesce(rate, 0)), -coalesce(rate, 0), array(coalesce(rate, 0)), greatest(coalesce(rate, 0), 0) from visit
select sum(coalesce(rate, 0)), avg(coalesce(rate, 0)), sum(distinct if(uid = 1, rate, 0)), min(coalesce(rate, 0)), sum(round(coalesce(rate, 0), 2)), sort_array(collect_list(coalesce(rate, 0))), round(sum(coalesce(rate, 0)), 1), sum(coalesce(rate, 0)) + 1, coalesce(sum(coalesce(rate, 0)), 0) from visit
select coalesce(rate, 0) from visit union all select if(uid = 1, rate, 0) from visit
select coalesce(rate, 0) from visit union select if(uid = 1, rate, 0) from visit
select coalesce(rate, 0) from visit intersect select if(uid = 1, rate, 0) from visit
select id, (select max(coalesce(rate, 0)) from visit), (select sum(coalesce(rate, 0)) from visit) from emp
select id, cast(coalesce(rate, 0) as decimal(14,4)), cast(coalesce(rate, 0) as decimal(12,4)), nvl(rate, 0.0), nvl(coalesce(rate, 0), rate), greatest(rate, 0.0), least(rate, cast(1 as decimal(20,8))), ceil(coalesce(rate, 0)), nullif(coalesce(rate, 0), 0), coalesce(rate, 0) % 2, pmod(coalesce(rate, 0), 2) from visit
select id, cast(coalesce(amount, cast(0 as decimal(20,6))) as string), concat(coalesce(amount, cast(0 as decimal(20,6))), '|'), coalesce(amount, cast(0 as decimal(20,6))) * 2, round(coalesce(amount, cast(0 as decimal(20,6))), 4), if(uid = 1, uid, cast(0 as decimal(20,6))), nvl(amount, cast(0 as decimal(20,6))) from visit
select sum(coalesce(amount, cast(0 as decimal(20,6)))), avg(coalesce(amount, cast(0 as decimal(20,6)))), max(coalesce(amount, cast(0 as decimal(20,6)))), sum(if(uid = 1, 1.0, 0)), sum(if(uid = 1, 0.25, 0.5)), sum(case when uid = 1 then 1.5 end), sum(case when uid = 1 then rate when uid = 2 then null else 0 end) from visit
select a.r, b.s from (select id, coalesce(rate, 0) r from visit) a left join (select uid, sum(if(qty > 1, price, 0)) s from sale group by uid) b on a.id - 100 = b.uid
select distinct coalesce(rate, 0) r from visit order by r
select uid, coalesce(rate, 0), sum(if(score > 0, amount, 0)), round(coalesce(rate, 0), 1) from visit group by uid, coalesce(rate, 0) with rollup
select x from visit lateral view explode(array(coalesce(rate, 0), rate)) t as x
select id, coalesce(amount * rate, 0), coalesce(amount / 3, 0), coalesce(amount / rate / 7, 0), if(uid = 1, cents / 100.0, 0), coalesce(rate, 1 + 1), coalesce(rate, -1), case when uid = 1 then rate when uid = 2 then 10 else 0.123456 end from visit
select id, coalesce(big, 0), coalesce(w, 0.5), if(id = 1, big, w), if(id = 1, m, 10000000000L), coalesce(big / 3, 0), round(coalesce(m, 0)) from kinds
select sum(coalesce(big / 1000, 0)), sum(coalesce(m, t)), max(if(id = 1, m, 10000000000L)) from kinds
select coalesce(amount, cast(0 as decimal(20,6))), round(coalesce(amount, cast(0 as decimal(20,6))), 4), coalesce(rate, 1 + 1), abs(coalesce(rate, 1 + 1)), if(uid = 1, amount, cast(0 as decimal(20,6))), cast(coalesce(rate, 0) as decimal(14,4)), coalesce(rate, 0) + 1, rate + cast(0 as decimal(20,10)), coalesce(rate, 0) * 2 from visit
select coalesce(rate, 0) - coalesce(rate, 1), coalesce(rate, 0) + rate, coalesce(rate, 0) + uid, coalesce(rate, 0) % 1000000, rate + (1 + 2), rate % cast(2 as decimal(10,6)), rate - cast(1 as decimal(12,8)), abs(rate + cast(1 as decimal(12,8))), pmod(rate, 2), pmod(coalesce(rate, 0), 0.5) from visit
select sum(coalesce(rate, 0)) + 1, sum(coalesce(rate, 0)) - sum(rate), sum(coalesce(rate, 0)) * 2, sum(coalesce(rate, 0) + 1), sum(coalesce(rate, 0)) % 2 from visit
select id, score + 0, amount * 1, amount / 1, 0 + amount, amount - 0, amount + 0.00, cast(cast(score as int) as double), cast(cast(amount as string) as decimal(12,2)), cast(cast(cents as int) as bigint), -(-amount) from visit
set hive.vectorized.execution.enabled=false
select id, sum(case when amount > 0 then amount else 0 end) over (partition by uid), max(coalesce(amount, 0)) over (), min(if(score > 0, rate, 0)) over (order by id), lag(coalesce(amount, 0)) over (order by id) from visit
select id, sum(coalesce(rate, 0)) over (order by id), avg(coalesce(rate, 0)) over (order by id), lag(coalesce(rate, 0)) over (order by id), first_value(coalesce(rate, 0)) over (order by id), max(coalesce(rate, 0)) over (order by id) from visit
