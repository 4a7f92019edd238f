-- A small web shop. The rows are computed, so every load of this file gives the same data.
SET NAMES utf8mb4;
CREATE DATABASE shop CHARACTER SET utf8mb4;
USE shop;

CREATE TABLE dim_province (
  name VARCHAR(20) PRIMARY KEY,
  local_name VARCHAR(20) NOT NULL
);
INSERT INTO dim_province VALUES ('Guangdong', '广东'), ('Sichuan', '四川'), ('Zhejiang', '浙江');

CREATE TABLE dim_product (
  sku INT PRIMARY KEY,
  name VARCHAR(40) NOT NULL,
  price DECIMAL(8, 2) NOT NULL
);
INSERT INTO dim_product VALUES
  (1, 'Willow basket', 24.50), (2, 'Mushroom knife', 18.00), (3, 'Field guide', 32.90), (4, 'Drying rack', 45.00),
  (5, 'Berry comb', 9.75), (6, 'Rain hat', 21.30), (7, 'Pu''er tea', 14.20), (8, 'Trail map', 6.00);

CREATE TABLE stock (
  sku INT PRIMARY KEY,
  quantity INT NOT NULL,
  shelf CHAR(2) NOT NULL
);
INSERT INTO stock SELECT sku, (sku * 37) % 5 * 20, CONCAT('A', sku) FROM dim_product;

CREATE TABLE orders (
  id BIGINT PRIMARY KEY,
  user_id INT NOT NULL,
  province VARCHAR(20) NOT NULL,
  sku INT NOT NULL,
  quantity TINYINT UNSIGNED NOT NULL,
  total DECIMAL(10, 2) NOT NULL,
  status ENUM('paid', 'shipped', 'returned') NOT NULL,
  note TEXT,
  ordered_at DATETIME NOT NULL,
  updated_at DATETIME(6) NOT NULL DEFAULT NOW(6) ON UPDATE NOW(6),
  KEY (updated_at)
);
INSERT INTO orders
WITH RECURSIVE
  digit (d) AS (SELECT 0 UNION ALL SELECT d + 1 FROM digit WHERE d < 9),
  counted (n) AS (
    SELECT 1 + a.d + 10 * b.d + 100 * c.d + 1000 * d.d + 10000 * e.d FROM digit a, digit b, digit c, digit d, digit e
  ),
  drawn AS (SELECT n, CRC32(n) AS luck, TIMESTAMP '2025-01-01 00:00:00' + INTERVAL n * 50 SECOND AS placed FROM counted)
SELECT
  n,
  1 + luck % 4999,
  ELT(1 + luck % 7 DIV 3, 'Guangdong', 'Zhejiang', 'Sichuan'),
  sku,
  1 + luck % 3,
  price * (1 + luck % 3),
  CASE WHEN luck % 41 = 0 THEN 'returned' WHEN n > 95000 THEN 'paid' ELSE 'shipped' END,
  CASE luck % 53 WHEN 0 THEN 'Leave at the door.\nRing twice.' WHEN 1 THEN '生日礼物 🎁' END,
  placed,
  placed
FROM drawn JOIN dim_product ON sku = 1 + luck % 8;
