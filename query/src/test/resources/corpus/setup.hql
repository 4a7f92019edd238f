create table kinds(id int, t tinyint, sm smallint, f float, big decimal(38,10), m decimal(5,2), w decimal(38,0), c char(5), v varchar(5), bin binary, dt date, ts timestamp);
insert into kinds values
 (1, 1, 300, 0.1, 1.5, 999.99, 99999999999999999999999999999999999999BD, 'ab', 'ab', 'ab', '2021-07-24', '2021-07-24 12:34:56.123456'),
 (2, -128, -32768, -2.5, -9999999999999999999999999999.9999999999, -0.05, 1, 'ab c', 'ab ', '', '1970-01-01', '1969-12-31 23:59:59.999999'),
 (3, 127, 32767, 16777216, 0.0000000001, 0, -5, '中文', '中文字', '中', '9999-12-31', '9999-12-31 23:59:59'),
 (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
 (5, 0, 7, 7, 12345678901234567890.125, 7.00, 7, '7', '', '7', '1900-03-01', '1900-03-01 00:00:00');

create table txt(id int, s string, p string);
insert into txt values
 (1, 'Hello World', 'H%'), (2, '  pad  ', '%pad%'), (3, 'a,b,,c', '_,%'), (4, '', ''), (5, NULL, NULL), (6, '中文😀x', '中___'),
 (7, '100%_x', '100\\%\\_x'), (8, 'it\'s "q"', '%\'%'), (9, '2021-07-24', '2021%'), (10, '2021-07-24 08:09:10', '%:%'), (11, '-12.50', '-%'),
 (12, 'ǅß İ', '%'), (13, 'a\\b', 'a_b'), (14, '　x　', '_x_');

create table sale(id int, uid int, item string, qty int, price decimal(8,2), sold timestamp) partitioned by (dt string, region int);
insert into sale partition (dt, region) values
 (1, 1, 'tea', 2, 3.50, '2021-01-01 09:00:00', '2021-01-01', 1), (2, 2, 'tea', 1, 3.50, '2021-01-01 09:30:00', '2021-01-01', 1),
 (3, 1, 'cup', 4, 12.00, '2021-01-01 18:00:00', '2021-01-01', 2), (4, 3, 'pot', 1, 45.99, '2021-01-02 07:15:00', '2021-01-02', 1),
 (5, 1, 'tea', 10, 3.25, '2021-01-02 23:59:59', '2021-01-02', 2), (6, NULL, 'cup', NULL, NULL, NULL, '2021-01-02', 2),
 (7, 2, 'pot', 2, 44.00, '2021-01-04 12:00:00', '2021-01-04', NULL), (8, 1, NULL, 1, 0.99, '2021-02-01 00:00:00', '2021-02-01', 1),
 (9, 9, 'tea', 3, 3.75, '2021-02-01 10:00:00', NULL, 3);

create table nest(id int, a array<int>, m map<string,array<double>>, s array<struct<k:string,v:decimal(4,1)>>);
insert into nest select 1, array(3,1,2,1), map('z',array(1.5D),'a',array(2D,3D)), array(named_struct('k','x','v',cast(id + 0.5 as decimal(4,1))),named_struct('k','y','v',cast(id * 2 as decimal(4,1)))) from emp where id = 1;
insert into nest select 2, array(5), map('a',array(0.5D)), array(named_struct('k','x','v',cast(salary as decimal(4,1)))) from emp where id = 4;

create table nothing(id int, s string, m decimal(5,2));

create table legacy(id int, s string) tblproperties('bucketing_version'='1');
insert into legacy values (1, 'a'), (2, 'bb'), (3, 'ccc'), (4, '中'), (5, NULL), (6, 'f'), (7, 'gg');

create table flag(id int) partitioned by (ok boolean);
insert into flag partition (ok) values (1, true), (2, false), (3, NULL);

create table zero(id int, d double, f float);
insert into zero select id, cast(s as double), cast(s as float) from (select 1 id, '0.0' s union all select 2, '-0.0' union all select 3, '1.5' union all select 4, '-0.0') t;

create table raw(id int, h string);
insert into raw values (1, '61E962'), (2, '618062'), (3, 'FF'), (4, 'E4B8'), (5, 'E4B8AD'), (6, 'F09F9880'), (7, '616262'), (8, 'C3'), (9, 'C3A9'), (10, '80'), (11, '61');

create table visit(id bigint, uid int, url string, agent string, amount decimal(12,2), rate decimal(6,4), cents bigint, score double, country char(3), city varchar(12), ymd string, seen string, epoch bigint, payload string);
insert into visit values
 (101, 1, 'https://shop.example/p/17?utm=mail&q=green+tea', 'Mozilla/5.0 (iPhone; OS 14_6)', 19.99, 0.0825, 1999, 0.25, 'DE', 'Köln', '20210131', '2021-01-31 23:59:59', 1612137599, '{"tags":["a","b"],"n":3,"user":{"vip":true}}'),
 (102, 1, 'https://shop.example/cart', 'Mozilla/5.0 (Windows NT 10.0)', 0.00, 0.1900, 0, 0.5, 'DE', 'köln ', '20210201', '2021-02-01T00:00:05Z', 1612137605, '{"tags":[],"n":"4"}'),
 (103, 2, 'http://m.shop.example:8080/p/9#top', 'curl/7.68.0', -5.25, NULL, -525, NULL, 'USA', 'New York', '20200229', '2020-02-29 08:15:00.25', 1582964100, '{"n":1.5,"user":null}'),
 (104, 3, '/relative?q=', NULL, 1234567.89, 1.0000, 123456789, 1.75, NULL, NULL, '20211301', '31/12/2021', NULL, ''),
 (105, NULL, NULL, '', NULL, 0.0000, NULL, -0.75, 'FR', '', NULL, NULL, 0, NULL),
 (106, 2, 'https://shop.example/p/17?q=%E8%8C%B6', 'Mozilla/5.0 (Linux; Android 11)', 100.00, 0.0700, 10000, 0.5, 'USA', 'San José', '20211231', '2021-12-31 12:00:00', 1640952000, '{"tags":["b"],"n":10,"user":{"vip":false}}'),
 (107, 9, 'https://shop.example/', 'Googlebot/2.1', 0.01, 0.3333, 1, 3.0, 'CN', '北京', '20210101', '2021-01-01', 1609459200, '{"n":-2}');
