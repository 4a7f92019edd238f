set hive.groupby.position.alias=true
select upper(dept), count(*) from emp group by 1
set hive.strict.checks.type.safety=false
select id from val where b = '9223372036854775806'
select id from val where b = s
select id, b = d from val
select id, salary = '2000', salary > bonus, salary < '1e3' from emp
set hive.strict.timestamp.conversion=false
select id, cast(seen as bigint), cast(seen as double), cast(id as timestamp), cast(bonus as timestamp) from emp
set hive.local.time.zone=Asia/Shanghai
select id, unix_timestamp(seen), from_unixtime(id), unix_timestamp('2021-01-01', 'yyyy-MM-dd') from emp
set hive.datetime.formatter=SIMPLE
select date_format('2021-07-04', 'u'), unix_timestamp('2021-1-1 1:1:1')
set hive.support.quoted.identifiers=none
select `(big|w|bin|.*t.*)?+.+` from kinds
set hive.mapred.mode=strict
select id from sale
select id from sale where region = 2
select id from emp order by id
select id from emp order by id limit 1
select 1 from emp join doc
select e.id from emp e, doc d where e.id = d.id
