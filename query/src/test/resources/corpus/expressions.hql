select id, t + t, t - 1Y, t * t, -t, sm + sm, sm * t, abs(t), abs(sm) from kinds
select id, i - 1, i * i, b - i, b * b, -b, abs(i) from val
select id, i % -1, i % 3, b % 7, i % i, d % 2, pmod(i, 5), pmod(d, 2), b div 3, i div -1 from val
select id, i / i, d / d, d / 0, i / 0.5, b / 3, 1 / d from val
select id, f + 1, f * f, f / 3, f + 0.1, f + 0.1D, -f, f * 2L, f % 2 from kinds
select id from kinds where f = 0.1
select id, f > 0.1, f = 7, f = '7', f = 0.1D, f in (0.1, 7) from kinds
select id, m + m, m - 0.001, m * m, m * 100, m / 3, m % 2, -m, abs(m), m + t, m * 1.5D from kinds
select id, big + big, big - m, big * 2, big * m, big / 7, big * big, big + 1 from kinds
select id, w + 1, w - 1, w * 10, w / 3, w + 0.5, w * m, w % 10, -w from kinds
select id, w > big, w = m, big < m, m = 7, w = 7, m in (7, 0), big between 0 and 2 from kinds
select id, round(m), round(m, 1), round(m, -1), bround(m, 1), floor(m), ceil(m), round(big, 2), sign(m), trunc(m, 1) from kinds
select id, round(d, 1), round(i, -1), bround(d), sign(d), sqrt(d), ln(d), exp(d / 1e19), power(d, 2) from val
select id, cast(m as int), cast(m as tinyint), cast(big as bigint), cast(w as int), cast(m as double), cast(big as double), cast(m as float) from kinds
select id, cast(m as decimal(4,1)), cast(m as decimal(3,0)), cast(m as decimal(10,4)), cast(big as decimal(5,2)), cast(sm as decimal(4,1)), cast(w as decimal(38,1)) from kinds
select id, cast(m as string), cast(big as string), cast(f as string), cast(t as string), cast(dt as string), cast(ts as string), cast(bin as string), cast(c as string) from kinds
select id, cast(d as string), cast(d as decimal(10,1)), cast(d as float), cast(b as double), cast(b as float), cast(i as boolean), cast(b as decimal(10,0)), cast(i as smallint) from val
select id, cast(s as bigint), cast(s as double), cast(s as decimal(6,1)), cast(s as boolean), cast(s as date), cast(s as timestamp) from txt
select id, cast(s as char(3)), cast(s as varchar(3)), cast(s as binary), length(cast(s as char(20))) from txt
select id, cast(active as int), cast(active as string), cast(active as double), cast(active as decimal(3,1)) from emp
select cast(seen as bigint) from emp
select cast(id as timestamp) from emp
select cast(hired as int) from emp
select cast(null as int), cast(null as decimal(4,1)), cast(null as array<int>), cast(null as date), null
select cast('2021-07-24' as date format 'yyyy-mm-dd'), cast(date '2021-07-24' as string format 'dd/mm/yyyy')
select id, c, v, bin, dt, ts, f, big, w from kinds
select id, hex(bin), base64(bin), length(bin), bin = cast('ab' as binary), md5(bin), concat(bin, bin), substr(bin, 1, 1), decode(bin, 'UTF-8') from kinds
select id from kinds order by bin, id
select id, i = d, i < b, s = d, s = i, s < 8, i = 7.0, i > 6.5, i = 7.5, i <=> b, s <=> '7' from val
select id, i = '7', i = 'abc', i > '6.5', d = '7.5', i != 3000000000, b = 3000000000 from val
select id from val where b = d
select id from emp where salary = '2000'
select id from emp where salary > bonus
select id, i in (7, 0), i not in (7, 0), i in (7, null), i in ('7', 2), s in (7, 100), s in ('7', 'abc'), d in (0, 2.5), i in (b, 2) from val
select id from val where i in (7.5, 2.0)
select id from val where i not in (7.5, 2)
select id from val where (i, s) in ((7, '7'), (2, ''), (0, 'x'))
select id from val where (i, s) not in ((7, '7'), (2, ''))
select id, i between 0 and 7, i not between 0 and 7, d between 0 and i, s between '0' and '8', i between '0' and '7', i between null and 3 from val
select id, hired > '2020-01-31', hired = '2020-1-31', hired in ('2020-01-31', '2021-07-24'), hired < seen, seen > '2021-01-01', seen = '2021-01-01', hired = 'x' from emp
select id, seen >= timestamp '2021-07-24 12:34:56.789', seen > timestamp '2021-07-24 12:34:56.788999999', seen in (timestamp '2021-01-01 00:00:00'), seen < date '2021-07-24', seen <=> null from emp
select id, hired between '2020-01-01' and '2020-02-01', seen between date '2021-01-01' and date '2021-07-24' from emp
select id, s > date '2021-01-01', s = timestamp '2021-07-24 08:09:10' from txt
select id, active and age > 26, active or age > 26, not active, active is true, active is false, active is not false, active = false, active < true from emp
select id, name is distinct from 'bob', age is not distinct from 30, age is unknown from emp
select id from emp where name
select id from emp where not age
select id from emp where null
select id, case dept when 'eng' then 1 when 'ops' then 2.5 end, case when age > 29 then 'old' when age < 0 then age else null end, case age when 30 then salary else 0 end from emp
select id, case when active then salary else bonus end, case when active then id else 3000000000 end, case when active then hired else seen end from emp
select id, case when active then salary else 'none' end, if(active, salary, 'none'), coalesce(salary, 'none'), if(active, hired, 'none'), nvl(bonus, 'none') from emp
select id, coalesce(salary, 0), coalesce(age, 0), coalesce(bonus, salary, 1), nvl(name, 'x'), coalesce(null, age), coalesce(hired, '2000-01-01'), nullif(age, 30), nullif(name, '') from emp
select id, if(age, 1, 2) from emp
select id, case when active then 1 else true end from emp
select id, if(active, null, null), case when false then 1 end, coalesce(null, null) from emp
select id, if(id > 100, assert_true(false), null) from emp
select assert_true(id < 3) from emp
select id, greatest(i, b), least(i, d), greatest(i, 0, null), greatest(s, 'a'), least(i, 2.5) from val
select id, i & 6, i | b, i ^ 1, ~i, shiftleft(i, 2), shiftright(b, 1), bin(i), hex(b), conv(i, 10, 16) from val
select id, s * 2, s / 2, s - i, -s, s % 2, abs(s), round(s), floor(s) from val
select id, null + i, null * 1.5, i + null, null / null, -null from val
select id, s like p, s like 'H%', s like '%a%', s like '_', s like '', s like '%\\%%', s like '中__x', s like 'a_b', s not like '%o%', s like 'a\\\\b' from txt
select id, s rlike '^[A-Z]', s regexp '\\d+', s rlike '', s like all ('%l%', 'H%'), id like '1%' from txt
select 'a\nb' like 'a_b', concat('a\nb', s) like 'a%b%', concat('a\nb', s) like 'a_b%' from txt where id = 4
select id, length(s), char_length(s), octet_length(s), upper(s), lower(s), initcap(s), reverse(s), ascii(s) from txt
select id, trim(s), ltrim(s), rtrim(s), trim(leading ' ' from s), trim(both 'Hd' from s) from txt
select id, substr(s, 0, 2), substr(s, 2, 0), substr(s, -3), substr(s, -30, 2), substr(s, 30), substr(s, id, 2), substring(s, 1, -1), substr(s, 1, 2) from txt
select id, concat(s, '-', id), s || p, concat_ws('/', s, p, 'z'), concat_ws('-', array(s, p), 'q'), concat(s) from txt
select id, concat(salary, '|'), concat(bonus, ''), concat(hired, ' ', seen), concat('', salary), concat(active, '!'), substr(hired, 1, 7), substr(seen, 12), substr(salary, 1, 3) from emp
select concat_ws(',', id, name) from emp
select id, split(s, ','), split(s, ' ')[0], size(split(s, '')), substring_index(s, ',', 2), substring_index(s, ' ', -1) from txt where id in (1, 3, 9)
select id, regexp_extract(s, '(\\d+)-(\\d+)', 2), regexp_extract(s, '[a-z]+', 0), regexp_replace(s, '[^a-z]', ''), replace(s, 'l', 'L'), translate(s, 'lo', '1') from txt
select regexp_extract(s, '(', 1) from txt
select id, instr(s, 'o'), locate('o', s, 6), position('o' in s), lpad(s, 4, '*'), rpad(s, 8, 'xy'), repeat(s, 2), find_in_set('b', s), levenshtein(s, 'Hello'), soundex(substr(p, 1, 0)) from txt
select id, md5(s), sha1(s), sha2(s, 256), crc32(s), hex(s), base64(cast(s as binary)), hash(s), murmur_hash(s) from txt
select id, hash(id, name), hash(salary), hash(hired), hash(bonus), hash(active), hash(seen), hash(*) from emp
select unhex('616263'), unbase64('YWJj'), encode('é', 'ISO-8859-1'), decode(unhex('E9'), 'ISO-8859-1'), aes_decrypt(aes_encrypt('x', '1234567890123456'), '1234567890123456')
select id, format_number(salary, 1), format_number(bonus, 0), format_number(id * 1000000, '#,###'), printf('%05d %s %.1f', id, name, bonus) from emp
select id, mask(name), mask_first_n(name, 2), mask_show_last_n(name, 2), mask_hash(name), quote(name), elt(id, 'a', 'b'), field(dept, 'ops', 'eng') from emp
select sentences('Hi there. Bye!'), str_to_map('a=1;b=2', ';', '='), parse_url('https://example.com/a?b=1', 'PATH'), xpath_string('<a><b>1</b></a>', 'a/b'), xpath('<a><b>1</b><b>2</b></a>', 'a/b/text()')
select factorial(5), cbrt(27), log2(8), degrees(pi()), radians(180), e(), sin(0), cos(0), atan(1), width_bucket(5, 0, 10, 4), positive(-1), negative(1)
select typeof(1), typeof(1.50), typeof('a'), typeof(array(1)), typeof(1 / 2), typeof(null)
select 1.50, 0.0, 100.00, 00.10, 1e-2, .5, 5., -0.0, -2147483648, -9223372036854775808, 1.0E2BD, 0BD, 1.5F
select 'a\tb', 'é\u00e9', '\101', '\%', '\_', '\z', "d'q", 'a\0b', length('\0'), _UTF-8 0xE4B8AD
select 128Y
select date '2021-02-30'
select id, year(dt), quarter(dt), month(dt), day(dt), weekofyear(dt), dayofweek(dt), year(ts), month(ts), day(ts), hour(ts), minute(ts), second(ts), to_date(ts), cast(ts as date) from kinds
select id, year(s), month(s), dayofmonth(s), hour(s), minute(s), to_date(s), weekofyear(s), quarter(s), last_day(s) from txt where id in (1, 5, 9, 10)
select id, year(date_sub(dt, 200000)), month(date_sub(dt, 200000)), day(date_sub(dt, 200000)), date_sub(dt, 200000), datediff(dt, date '1000-01-01') from kinds
select id, datediff(hired, '2020-01-01'), datediff(seen, hired), datediff(hired, date '2021-01-01'), date_add(hired, id), date_sub(seen, 1), add_months(seen, 1), months_between(seen, hired) from emp
select id, date_format(hired, 'yyyyMMdd'), date_format(seen, 'yyyy-MM-dd HH:mm:ss.SSS'), date_format(seen, 'EEEE'), trunc(hired, 'MM'), trunc(seen, 'YY'), next_day(hired, 'FR'), last_day(seen) from emp
select id, unix_timestamp(seen), unix_timestamp(hired), from_unixtime(unix_timestamp(seen)), from_unixtime(id * 86400, 'yyyy/MM/dd'), to_unix_timestamp(cast(hired as string), 'yyyy-MM-dd'), to_epoch_milli(seen) from emp
select id, from_utc_timestamp(seen, 'Asia/Shanghai'), to_utc_timestamp(seen, 'America/New_York'), from_utc_timestamp('2021-01-01', 'GMT+8'), from_utc_timestamp(hired, 'PST') from emp
select id, hired + interval '1' day, hired - interval '1' month, seen + interval '1-2' year to month, seen - interval '1 02:03:04.5' day to second, hired + id days, seen + interval (id) hour from emp
select id, seen - cast(hired as timestamp), hired - date '2020-01-01', seen - hired > interval '400' day, day(seen - hired), -(seen - hired) from emp
select interval '1' day + interval '2' hour, interval '13' month, interval '1' year - interval '1' month, interval '90' second
select id, hired + 1, hired - 1 from emp
select id, floor(seen to month), floor(seen to day), floor(seen to week), extract(quarter from seen), extract(hour from seen), extract(month from hired), hour(hired) from emp
select id, ts + interval '0 00:00:00.000000001' day to second, ts + interval '0 00:00:00.000000001' day to second > ts from kinds where id < 3
select current_date = to_date(current_timestamp), current_timestamp = current_timestamp, unix_timestamp() > 0, current_database(), length(uuid()), rand() < 1
select id, rand(1), rand(1), rand(2) from emp
select count(*) from (select rand() r from val) t where r = r
select id, a, m, s from nest
select id, a[0], a[9], a[id], m['a'], m['a'][0], s[0].k, s.k, s.v, s[0].v + 1, size(a), size(m), map_keys(m), map_values(m) from nest
select id, array(id, age), array(name, dept), array(salary, id), array(hired), array(seen), map(id, name), struct(id, name), named_struct('a b', bonus, 'c', array(active)) from emp
select id, array(c), array(v), array(f), array(m), array(t, sm), map(c, m), struct(dt, ts, w) from kinds
select id, if(id = 1, a, array(0)), coalesce(a, array(0)), case when id = 1 then m end, a = array(5), a is null, struct(id, 1) = struct(1, 1) from nest
select array(), map(), array(null), array(array(1), array(2, 3)), map('a', map('b', 1))['a']['b'], array(1, 2)[-1], struct(1).col1
select id, attrs[name] from doc, (select 'x' name) n
select a['x'] from nest
select who.nope from doc
select id, json_read(js, 'struct<a:int>').a from doc where id = 1
select get_json_object('{"a":[1,2]}', '$.a'), get_json_object('{"a":"中"}', '$.a'), get_json_object('{"a":1e3}', '$.a'), get_json_object('', '$')
select reflect('java.lang.Math', 'max', id, 3), java_method('java.lang.String', 'valueOf', id) from emp
select nope(1)
select upper('a', 'b')
select id, ID, `id`, Emp.Id, UPPER(Name) from EMP where emp.id = 1
select default.emp.id from default.emp
select e.id from default.emp e where e.id = 1
select emp.id from emp e
