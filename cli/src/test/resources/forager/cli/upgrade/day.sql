-- What happens on day @day of January 2025. An increment reads up to 10,000 rows again, so two tables must outgrow that.
SET @midnight = TIMESTAMP('2024-12-31') + INTERVAL @day DAY, @before = (@day - 1) * 5000;
UPDATE orders SET status = 'paid', updated_at = @midnight WHERE id = @day;
INSERT INTO orders SELECT @before + n, IF(n <= 2500, 'eu', 'us'), 'open', @midnight + INTERVAL n DIV 250 HOUR FROM numbers;
INSERT INTO clicks SELECT @before + n, n DIV 1000 FROM numbers;
INSERT INTO logins SELECT @before + n, CONCAT('user', n), @midnight + INTERVAL 2 * n HOUR FROM numbers WHERE n <= 10;
