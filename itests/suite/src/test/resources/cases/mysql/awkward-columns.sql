-- Columns that the catalogue, SELECT * and the binlog each describe in their own way.
SET NAMES utf8mb4;
CREATE TABLE `odd ``names``.é` (`a "b"` INT, `select` TEXT, `c\d` INT, PRIMARY KEY (`select`(3), `a "b"`));
INSERT INTO `odd ``names``.é` VALUES (1, 'key', 2);

-- A functional index adds a column that nobody lists; a virtual or invisible one is listed and logged.
CREATE TABLE derived (
  id INT PRIMARY KEY, y YEAR, small TINYINT UNSIGNED, twice INT AS (id * 2) VIRTUAL, hidden INT INVISIBLE DEFAULT 7,
  KEY ((id + 1)), padded INT(5) ZEROFILL, flag BOOLEAN, rounded FLOAT(5,2));
INSERT INTO derived (id, y, small, padded, flag, rounded) VALUES (1, 2026, 255, 42, 5, 1.255), (2, 0, 0, 0, -1, 0);
UPDATE derived SET id = 3 WHERE id = 2;

-- The catalogue prints an emoji as a question mark.
CREATE TABLE moods (
  id INT PRIMARY KEY, mood ENUM('why?', 'glad 😀', 'glad 😁', 'signed unsigned', 'two\nlines'), signs SET('a', '🌊', '?'),
  raw ENUM('x', 'y') CHARACTER SET binary) CHARSET utf8mb4 COLLATE utf8mb4_bin;
INSERT INTO moods VALUES (1, 1, 7, 1), (2, 2, 2, 2), (3, 3, 4, 1), (4, 4, 0, 1), (5, 5, 6, 1);

CREATE TABLE places (id INT PRIMARY KEY, spot POINT SRID 4326, name VARCHAR(9) CHARSET latin1, shape GEOMETRY, note TEXT);
INSERT INTO places VALUES (1, ST_GeomFromText('POINT(48 11)', 4326), 'München', ST_GeomFromText('LINESTRING(0 0, 1 2)'), 'é');

CREATE TABLE keyless (a INT, b DOUBLE) PARTITION BY HASH (a) PARTITIONS 2;
INSERT INTO keyless VALUES (1, 2e23), (1, 2e23), (2, 5e-324), (3, NULL);
UPDATE keyless SET a = 4 WHERE a = 1 LIMIT 1;
DELETE FROM keyless WHERE a = 3;

CREATE TABLE numbers (id INT PRIMARY KEY, doc JSON);
INSERT INTO numbers VALUES (1, '[1e14, 1e15, 1234567890123456.7, 1e-15, 1e-16, 2e23, 5e-324, -0.0, 1.0, {}, [], ""]');
