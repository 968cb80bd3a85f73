CREATE TABLE numbers (
  id INT PRIMARY KEY, tiny TINYINT, flag TINYINT(1), utiny TINYINT UNSIGNED, small SMALLINT, usmall SMALLINT UNSIGNED,
  medium MEDIUMINT, umedium MEDIUMINT UNSIGNED, plain INT NOT NULL, uint INT UNSIGNED, big BIGINT, ubig BIGINT UNSIGNED,
  single FLOAT, twice DOUBLE, price DECIMAL(12,2), whole DECIMAL(10), huge DECIMAL(65,30), one BIT(1), bits BIT(12), wide BIT(64));
CREATE TABLE times (
  id BIGINT PRIMARY KEY, y YEAR, d DATE, required DATE NOT NULL, t TIME, t3 TIME(3), t6 TIME(6), dt DATETIME, dt3 DATETIME(3),
  dt6 DATETIME(6), dt_required DATETIME NOT NULL, ts TIMESTAMP NULL, ts3 TIMESTAMP(3) NULL, ts6 TIMESTAMP(6) NULL);
CREATE TABLE texts (
  region VARCHAR(8), id INT, fixed CHAR(6), loose VARCHAR(40), latin VARCHAR(10) CHARSET latin1, body TEXT, doc JSON,
  size ENUM('small','a,b','large'), tags SET('red','green','blue'), raw BINARY(4), bytes VARBINARY(10), picture BLOB,
  PRIMARY KEY (id, region));
CREATE TABLE shapes (id INT PRIMARY KEY, place POINT, mapped POINT SRID 3857, shape GEOMETRY, line LINESTRING);
CREATE TABLE `odd-name` (`a b` INT, `größe` VARCHAR(5));
