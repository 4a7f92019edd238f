select id, dt from sale where dt is null
select id, dt from sale where dt > '2021-01-02'
select id, dt from sale where dt != '2021-01-01'
select id, dt from sale where dt not in ('2021-01-01', '2021-01-02')
select id, dt from sale where dt like '%A%'
select id, dt from sale where dt = '__HIVE_DEFAULT_PARTITION__'
select id, dt from sale where dt >= '2021-02-01' and qty > 0
select id, dt from sale where dt >= '2021-02-01' or qty > 5
select id, dt from sale where length(dt) > 10
select id, dt from sale where coalesce(dt, 'x') = 'x'
select id, dt from sale where substr(dt, 1, 7) >= '2021-02'
select id, dt from sale where dt between '2021-02-01' and 'z'
select max(dt), count(dt), count(distinct dt) from sale
select id from sale where dt = (select max(dt) from sale)
select id from sale where dt is null or region is null
select id from sale where dt is not null or region = 1
select id from sale where not (dt is null)
select id from sale where region != 1
select count(*) from sale a join sale b on a.dt = b.dt
select id, dt is null, dt is not null, nvl(dt, 'x') from sale
select id from sale where dt not like '2021-01%'
select id from sale where dt >= '2021-02' and abs(region) > 0
select id from sale where dt >= '2021-02' and region is not null
select id from sale where dt >= '2021-02' and region > 0
select id from sale where dt not between '2021-01-01' and '2021-01-31'
select id from sale where dt >= '2021-02' and length(item) > 0
select id from sale where dt >= '2021-02' or length(item) > 9
select id from sale where dt rlike '_'
select id from sale where dt like '__H%'
select id from sale where dt in ('2021-02-01', '__HIVE_DEFAULT_PARTITION__')
select id from sale where dt in (select max(dt) from sale)
select a.id, b.id from sale a left join sale b on a.dt = b.dt and a.id = b.id
select a.id, b.id from sale a full join sale b on a.dt = b.dt and a.id = b.id
select a.id, b.id from sale a, sale b where a.dt > b.dt and b.id = 8
select id from sale where dt > item or dt < item
select id from sale where dt < item
select id from sale where dt >= (select min(dt) from sale)
select id from sale a where exists (select 1 from sale b where a.dt = b.dt)
select id from sale a where not exists (select 1 from sale b where a.dt = b.dt)
select id from sale where dt <=> '__HIVE_DEFAULT_PARTITION__'
select * from (select dt, count(*) from sale group by dt) t where length(dt) > 0
select id from sale where '2021-02' <= dt
