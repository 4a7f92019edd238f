select item, sum(qty * price) revenue, round(100 * sum(qty * price) / sum(sum(qty * price)) over (), 1) pct from sale group by item
select date_format(sold, 'yyyy-MM') m, count(distinct uid) buyers, sum(qty) / count(distinct uid) per_buyer from sale group by date_format(sold, 'yyyy-MM')
with firsts as (select uid, min(to_date(sold)) d0 from sale group by uid) select d0, datediff(to_date(s.sold), d0) age, count(distinct s.uid) from sale s join firsts f on s.uid = f.uid group by d0, datediff(to_date(s.sold), d0)
select uid, id, sum(gap) over (partition by uid order by sold) visit from (select uid, id, sold, case when unix_timestamp(sold) - unix_timestamp(lag(sold) over (partition by uid order by sold)) <= 36000 then 0 else 1 end gap from sale where uid is not null) t
select dt, sum(if(item = 'tea', qty, 0)) tea, sum(case item when 'cup' then qty end) cup, max(case when item = 'pot' then price else 0 end) pot from sale group by dt
select e.name, coalesce(sum(s.qty * s.price), 0) spent, count(s.id) n from emp e left join sale s on e.id = s.uid and s.dt >= '2021-01-02' group by e.name
select dept, percentile_approx(salary, 0.5), percentile(cast(age as bigint), array(0.25, 0.75)) from emp group by dept
select floor(salary / 500) * 500 band, count(*), concat(cast(round(avg(age), 1) as string), ' years') from emp group by floor(salary / 500) * 500
select id, floor(months_between('2022-06-30', hired) / 12) years, last_day(hired), trunc(hired, 'MM'), add_months(hired, 3), quarter(hired) from emp
select uid, concat_ws('>', sort_array(collect_set(item))) from sale group by uid having count(*) > 1
select dt, rev, rev - lag(rev, 1, 0) over (order by dt) delta, round((rev / lag(rev) over (order by dt) - 1) * 100, 2) growth from (select dt, sum(qty * price) rev from sale where dt like '2021%' group by dt) t
select a.item, b.item, count(distinct a.uid) from sale a join sale b on a.uid = b.uid where a.item < b.item group by a.item, b.item
select name from emp e where not exists (select 1 from sale s where s.uid = e.id and s.price > 10) and active
select nvl(item, 'unknown') item, count(*) n from sale group by nvl(item, 'unknown') order by n desc, item limit 3
select hour(sold) h, dayofweek(sold) dow, weekofyear(sold) w, count(*) from sale where sold between '2021-01-01' and '2021-01-31 23:59:59' group by hour(sold), dayofweek(sold), weekofyear(sold)
select uid, ntile(2) over (order by spent desc, uid) half, cume_dist() over (order by spent), percent_rank() over (order by spent) from (select uid, sum(qty * price) spent from sale where uid is not null group by uid) t
select if(grouping(item) = 1, 'all', item) item, if(grouping(region) = 1, -1, region) region, sum(qty) from sale group by rollup(item, region)
select id, get_json_object(js, '$.b.c'), cast(get_json_object(js, '$.f') as decimal(5,2)) * 2, size(tags), attrs['x'] + 1, upper(who.name) from doc
select tag, count(*) n, collect_set(id)[0] > 0 from doc lateral view explode(tags) t as tag where tag is not null group by tag
select id, initcap(trim(name)), lpad(cast(id as string), 4, '0'), regexp_replace(name, '[aeiou]', '*'), split(dept, 'n')[0], instr(name, 'l') from emp
select coalesce(a.uid, b.uid) uid, a.n, b.n from (select uid, count(*) n from sale where dt = '2021-01-01' group by uid) a full join (select uid, count(*) n from sale where dt = '2021-01-02' group by uid) b on a.uid = b.uid
select id, salary - avg(salary) over (partition by dept) diff, salary / nullif(max(salary) over (partition by dept), 0) share from emp
select uid, min(d), max(d), count(*) from (select uid, d, date_sub(d, row_number() over (partition by uid order by d)) g from (select distinct uid, to_date(sold) d from sale where sold is not null) x) y group by uid, g
select item, format_number(sum(qty * price), 2), printf('%d units', sum(qty)), concat(round(avg(price), 2), ' EUR') from sale where item is not null group by item
select count(*) total, count(name) named, sum(cast(salary is null as int)) gaps, round(avg(if(active, 1, 0)), 3) rate, count(distinct dept, active) from emp
select id, item from sale where price > (select avg(price) from sale) or qty in (1, 10)
select uid, max(struct(sold, item)).col2 last_item from sale where uid is not null group by uid
select date_add('2021-01-01', p.i) d, count(s.id) from (select posexplode(split(space(3), ' ')) as (i, x)) p left join sale s on s.dt = cast(date_add('2021-01-01', p.i) as string) group by date_add('2021-01-01', p.i)
select id, round(avg(qty) over (order by id rows between 2 preceding and current row), 2), sum(price) over (order by id rows unbounded preceding), last_value(item, true) over (order by id) from sale
select 'sales' what, count(*) n, sum(price) total from sale union all select 'staff', count(*), sum(salary) from emp
select id, from_unixtime(unix_timestamp(dt, 'yyyy-MM-dd'), 'yyyyMMdd'), substr(dt, 1, 7), replace(dt, '-', ''), next_day(dt, 'MO') from sale where dt rlike '^[0-9]'
select round(corr(qty, price), 4), round(stddev_samp(price), 4), round(covar_pop(qty, price), 4), round(variance(qty), 4) from sale
select case when age < 26 then 'young' when age between 26 and 60 then 'mid' else 'other' end band, count(*), min(hired), max(seen) from emp group by case when age < 26 then 'young' when age between 26 and 60 then 'mid' else 'other' end
select region, item, q from (select region, item, sum(qty) q, dense_rank() over (partition by region order by sum(qty) desc) r from sale group by region, item) t where r = 1
select id, sold + interval '1' day, sold - interval '90' minute, from_utc_timestamp(sold, 'Asia/Shanghai'), extract(month from sold), cast(sold as date) = dt from sale where id < 9
select id, greatest(qty, 2), least(price, 10), price * 1.19, cast(price * 0.9 as decimal(8,2)), qty % 3, qty div 2, ceil(price) from sale
select k, sum(v) from emp lateral view explode(map('salary', cast(salary as double), 'bonus', bonus)) m as k, v group by k
select id, parse_url(concat('https://example.com/p/', item, '?u=', uid), 'QUERY', 'u'), str_to_map(concat('a=', qty, '&b=2'), '&', '=')['a'], md5(item), substring_index(dt, '-', 2) from sale where id < 9
select uid from sale where item = 'tea' except select uid from sale where item = 'pot'
select e.dept, count(distinct case when s.item = 'tea' then s.uid end) / count(distinct e.id) conversion from emp e left join sale s on e.id = s.uid group by e.dept having count(distinct e.id) >= 1 order by conversion desc nulls last, e.dept
