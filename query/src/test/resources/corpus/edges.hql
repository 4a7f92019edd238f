select id from legacy tablesample(bucket 1 out of 3 on id)
select id from legacy tablesample(bucket 2 out of 2 on s)
select id, upper(c), lower(c), concat(c, c), concat(c, v), upper(v), concat(c, '|') from kinds
select u from (select upper(c) u from kinds) t
select id, upper(c) from kinds order by id
select upper(c), count(*) from kinds group by upper(c)
select max(upper(c)), upper(max(c)) from kinds
select upper(c) from kinds union all select c from kinds
select upper(cast('ab' as char(5))), concat(cast('a' as char(3)), cast('b' as char(3))), cast('ab' as char(5))
select array(cast(1.5 as decimal(10,2))), map('a', cast(1 as decimal(5,2))), named_struct('a', cast(1.5 as decimal(10,3))), struct(cast(2 as decimal(4,1)))
select array(cast('a' as char(3))), array(cast('a' as varchar(3))), map(cast('k' as varchar(3)), cast('a' as char(3))), named_struct('a', cast('a' as char(3)), 'b', cast('a' as varchar(3)))
select concat(cast('a' as varchar(3)), cast('b' as varchar(3))), concat(cast(1.5 as decimal(10,2)), 'x'), concat(cast('a' as char(3)), 'x')
select id, array(cast(1.5 as decimal(10,2))), array(m, cast(1.5 as decimal(10,4))), named_struct('i', id, 'a', cast(1.5 as decimal(10,3))), map(id, cast(1 as decimal(5,2))) from kinds
select id, array(v, cast('a' as varchar(9))), array(c, cast('a' as char(9))), named_struct('i', id, 'a', cast('a' as char(3)), 'b', cast('a' as varchar(3))) from kinds
select id, concat(v, cast('b' as varchar(3))), concat(c, cast('b' as char(3))), concat(id, cast(1.5 as decimal(10,2))) from kinds
select array(cast(null as decimal(10,2))), named_struct('a', cast(null as varchar(3))), array(cast(0 as decimal(10,2)), cast(100 as decimal(10,2)))
select k, dept, count(*) from (select 'x' k, dept from emp) t group by k, dept with rollup
select 'x', dept, count(*) from emp group by 'x', dept with rollup
select k, dept, count(*), grouping__id from (select 1 k, dept from emp) t group by cube(k, dept)
select dept, active, count(*) from emp where dept = 'eng' group by dept, active with rollup
select dt, region, count(*) from sale where dt = '2021-01-01' group by dt, region with rollup
select k, count(*) from (select 'x' k from emp) t group by k with rollup
select k, dept, count(*) from (select 'x' k, dept from emp) t group by k, dept grouping sets ((k, dept), (dept))
select id, d, f from zero
select count(distinct d), count(distinct f), size(collect_set(d)), min(d), max(-d) from zero
select a.id, b.id from zero a join zero b on a.d = b.d
select id from zero where d in (select d from zero where id = 1)
select id from zero order by d, id
select id, ok from flag
select id from flag where ok
select id from flag where ok is null
select id from flag where ok is not null
select id from flag where ok = false
select ok, count(*) from flag group by ok
select id, length(s), character_length(s), octet_length(s) from (select id, cast(unhex(h) as string) s from raw) t
select id, s like '_', s like '__', s like 'a_b', s like 'a%', s like '%b', s like '%中%' from (select id, cast(unhex(h) as string) s from raw) t
select id, hex(s) from (select id, cast(unhex(h) as string) s from raw) t order by s
select id, s < '中', s > 'é', rank() over (order by s) from (select id, cast(unhex(h) as string) s from raw) t
select hex(min(s)), hex(max(s)) from (select id, cast(unhex(h) as string) s from raw where id > 2 and id < 11) t
set hive.vectorized.execution.enabled=false
select id, upper(c), lower(c), concat(c, c), concat(c, v), upper(v), concat(c, '|') from kinds
select id, upper(c) from kinds order by id
select upper(c), count(*) from kinds group by upper(c)
select id, d, f from zero
select d, count(*) from zero group by d
select f, count(*) from zero group by f
select distinct d from zero
select count(distinct d), count(distinct f), size(collect_set(d)), min(d), max(-d) from zero
select a.id, b.id from zero a join zero b on a.d = b.d
select id from zero where d in (select d from zero where id = 1)
select id, count(*) over (partition by d), rank() over (order by d) from zero
select id from zero order by d, id
select d from zero union select d from zero
select d, count(*) from zero group by d with rollup
select id, ok from flag
select id, length(s), character_length(s), octet_length(s) from (select id, cast(unhex(h) as string) s from raw) t
select id, s like '_', s like '__', s like 'a_b', s like 'a%', s like '%b', s like '%中%' from (select id, cast(unhex(h) as string) s from raw) t
select id, hex(s) from (select id, cast(unhex(h) as string) s from raw) t order by s
select id, s < '中', s > 'é', rank() over (order by s) from (select id, cast(unhex(h) as string) s from raw) t
