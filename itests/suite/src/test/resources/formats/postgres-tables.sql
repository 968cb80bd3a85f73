-- Several tests run this script in one database, each in its own schema.
DROP EXTENSION IF EXISTS hstore CASCADE;
CREATE EXTENSION hstore;
CREATE TYPE mood AS ENUM ('sad', 'happy');
CREATE TABLE numbers (
  id int PRIMARY KEY, small smallint, plain int NOT NULL, big bigint, object oid, single real, twice double precision,
  price numeric(12,2), whole numeric(10), free numeric, cash money, flag boolean, one bit(1), bits bit(12), varying varbit(20));
CREATE TABLE times (
  id bigint PRIMARY KEY, d date, t time, t3 time(3), ts timestamp, ts0 timestamp(0), ts3 timestamp(3), tz timestamptz,
  tz3 timestamptz(3), ttz timetz, span interval);
CREATE TABLE texts (
  region varchar(8), id int, fixed char(6), body text, doc json, docb jsonb, markup xml, code uuid, feeling mood, raw bytea,
  address inet, network cidr, mac macaddr, span int4range, place point,
  pairs hstore, PRIMARY KEY (id, region));
CREATE TABLE lists (
  id int PRIMARY KEY, ints int[], bigs bigint[], words text[], flags boolean[], prices numeric(6,2)[], doubles float8[], days date[],
  stamps timestamp[], codes uuid[]);
CREATE TABLE keyed (id int PRIMARY KEY, n int, large text, raw bytea);
ALTER TABLE keyed ALTER large SET STORAGE EXTERNAL, ALTER raw SET STORAGE EXTERNAL;
CREATE TABLE "odd-name" ("a b" int, "größe" varchar(5));
ALTER TABLE numbers REPLICA IDENTITY FULL;
ALTER TABLE times REPLICA IDENTITY FULL;
ALTER TABLE texts REPLICA IDENTITY FULL;
ALTER TABLE "odd-name" REPLICA IDENTITY FULL;
