-- Types whose text depends on a setting, types that only the catalogue explains, and names that need quotes.
CREATE TYPE mood AS ENUM ('glad 😀', 'NULL', 'a,b');
CREATE TYPE pair AS (a int, b text);
CREATE DOMAIN price AS numeric(8,2);
CREATE DOMAIN nested AS price;
CREATE DOMAIN counts AS int[];
CREATE TABLE "Odd ""name"".é" (
  "a b" bigint, "select" smallint, flag boolean, flags boolean[], id uuid, span interval, cash money, at_time time(3), zoned timetz,
  fixed char(4), doc json, tree jsonb, net inet, bits varbit, range int4range, feeling mood, feelings mood[], both_parts pair,
  cost nested, costs price[], tally counts, instants timestamptz[], reals real[], words tsvector, vector int2vector, ref oid,
  PRIMARY KEY ("select", "a b"));
INSERT INTO "Odd ""name"".é" VALUES
  (-9223372036854775808, -32768, true, '{t,f,NULL}', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '1 year -2 days 03:04:05.6', 1234.5,
   '24:00:00', '04:05:06+05:45', 'ab', '{"b": 1,  "a": [ ]}', '{"b": 1.50, "a": "\n"}', '::1/64', B'101', '[1,5)', 'glad 😀', '{"NULL","a,b",NULL}',
   (1, 'x "y"'), 9.9, '{1,2.5}', '{{1},{2}}', '{"2026-03-01 12:00:00.5+02",infinity,"0044-03-15 00:00+00 BC"}', '{0.1,NaN,-Infinity}', 'a b', '1 2', 4294967295),
  (9223372036854775807, 0, false, '{}', NULL, '0', -0.01, '00:00:00.001', NULL, '', 'null', '""', NULL, B'', 'empty', 'NULL', '{}',
   (NULL, NULL), 0, NULL, '{}', NULL, NULL, '', '', 0);
UPDATE "Odd ""name"".é" SET flag = NOT flag, "a b" = 1 WHERE "select" = 0;

-- A key that is itself stored out of line, and left alone by the update.
CREATE TABLE long_keys (id text PRIMARY KEY, n int);
ALTER TABLE long_keys ALTER id SET STORAGE EXTERNAL;
INSERT INTO long_keys VALUES (repeat('k', 2300), 1);
UPDATE long_keys SET n = 2;

CREATE TABLE parent (id int PRIMARY KEY);
CREATE TABLE child (id int PRIMARY KEY REFERENCES parent);
INSERT INTO parent VALUES (1);
INSERT INTO child VALUES (1);
BEGIN;
TRUNCATE parent CASCADE;
INSERT INTO parent VALUES (2);
PREPARE TRANSACTION 'two-phase';
INSERT INTO long_keys VALUES ('in between', 3);
COMMIT PREPARED 'two-phase';
