CREATE TABLE item (id INT PRIMARY KEY, Name VARCHAR(30), active TINYINT(1), bit1 BIT(1), small SMALLINT, big BIGINT, price DECIMAL(12,2), tiny DECIMAL(20,10), f FLOAT, d DOUBLE, born DATE, seen DATETIME(3), opens TIME, made YEAR, code VARBINARY(8), grade ENUM('a','b'), body TEXT) CHARSET utf8mb4
INSERT INTO item VALUES (1,'plain',1,1,7,9007199254740993,12.50,0.0000000100,1.1,1e10,'2021-02-03','2021-02-03 04:05:06','01:02:03',2021,x'00ff41','a','héllo 世界 😀')
INSERT INTO item (id) VALUES (2)
INSERT INTO item VALUES (3,'',0,0,-1,-5,-0.05,0,0,1e-5,'1999-12-31','2021-07-03 23:59:59.120','23:00:00',1999,'','b',' spaced ')
INSERT INTO item VALUES (4,'four',1,0,0,0,1000000,1.5,-2.5,0.1,'2024-02-29','2024-02-29 00:00:00','00:00:00',2024,x'7f','a','x')
CREATE TABLE note (id INT PRIMARY KEY, body TEXT) CHARSET utf8mb4
INSERT INTO note VALUES (1,'a,b'),(2,'say "hi" now'),(3,'back\\slash'),(4,'two\nlines'),(5,'it''s'),(6,NULL),(7,'tab\there')
CREATE TABLE stock (id INT PRIMARY KEY, amount INT, changed DATETIME)
INSERT INTO stock VALUES (1,10,'2020-01-01 00:00:00'),(2,20,'2020-01-02 00:00:00'),(3,NULL,'2020-01-03 00:00:00')
CREATE TABLE copy (id INT PRIMARY KEY, amount INT, changed DATETIME)
