-- The files beside this one are what MySQL 8.4, MySQL 5.7 and MariaDB 10.11 (with log_bin_compress) logged for it.
CREATE DATABASE sample CHARACTER SET utf8mb4;
USE sample;
CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20) CHARSET latin1, price DECIMAL(12,3), mood ENUM('a','b'), tags SET('x','y'),
  at DATETIME(3), span TIME(2), bits BIT(9), raw BINARY(3), doc JSON, note TEXT);
INSERT INTO t VALUES (1, 'Malmö', -1.5, 'b', 'x,y', '2026-03-01 10:00:00.120', '-01:02:03.4', 257, 'a',
  '{"a": [1, 2.5, "a text that is long enough"], "b": {"c": null}}', 'größe');
/*!80020 SET binlog_row_value_options = PARTIAL_JSON */;
UPDATE t SET doc = JSON_SET(doc, '$.a[2]', 'short');
ALTER TABLE t ADD n INT UNSIGNED FIRST, DROP note;
XA START 'x';
INSERT INTO t (id) VALUES (2);
XA END 'x';
XA PREPARE 'x';
XA COMMIT 'x';
/*!80020 SET binlog_transaction_compression = ON */;
BEGIN;
UPDATE t SET n = 4000000000;
SAVEPOINT s;
DELETE FROM t WHERE id = 1;
COMMIT;
