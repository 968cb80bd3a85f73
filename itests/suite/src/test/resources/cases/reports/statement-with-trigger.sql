-- A change that is logged as a statement is repaired, and so is the table that its trigger writes to.
-- source: mysql
-- target: postgres
-- store: statements=record
CREATE TABLE orders (id INT PRIMARY KEY, total INT);
CREATE TABLE audit (id INT PRIMARY KEY);
INSERT INTO orders VALUES (1, 10), (2, 20);
CREATE TRIGGER audited AFTER DELETE ON orders FOR EACH ROW INSERT INTO audit VALUES (OLD.id);
-- capture starts
SET binlog_format = STATEMENT;
DELETE FROM orders WHERE id = 1;
