INSERT INTO numbers VALUES
  (1, -32768, -2147483648, -9223372036854775808, 4294967295, 1.1, 1e100, 12.34, -128, 12.3400, 1234.56, true, '1', '101010101010', '101'),
  (2, 32767, 2147483647, 9223372036854775807, 0, 'NaN', '-Infinity', -0.01, 128, 1200, -0.05, false, '0', '000000000001', '1000000000');
INSERT INTO numbers (id, plain, free, bits) VALUES (3, 0, 0.00, '000000000000');
INSERT INTO times VALUES
  (1, '2024-02-29', '23:59:59.000123', '12:00:00.120', '2024-02-29 23:59:59.123456', '1969-12-31 23:59:59', '2024-02-29 23:59:59.120',
   '2024-02-29 23:59:59.12+02', '2024-02-29 23:59:59+00', '23:59:59.5+02', '1 year 2 mons 3 days 04:05:06.789'),
  (2, '0001-01-01', '24:00:00', '00:00:00', 'infinity', '-infinity', '0044-03-15 12:00:00 BC', 'infinity', '1969-12-31 23:59:59.001+00',
   '00:00:00-05:30', '-1 days -00:00:01.5');
INSERT INTO times (id, d, ts, ts0, tz, tz3, span) VALUES
  (3, '0044-03-15 BC', '-infinity', 'infinity', '-infinity', '0044-03-15 12:00:00+00 BC', '-1 years +2 days 100:00:00'),
  (4, '12345-01-01', '12345-01-01', NULL, '12345-01-01 00:00:00+00', NULL, '0');
INSERT INTO texts VALUES
  ('eu', 1, 'ab', E'Größe 😀 "q" \\ \n', '{"a":  [1]}', '{"b": 1, "a": [1, 2]}', '<a>b</a>', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'happy',
   '\xdeadbeef', '192.0.2.1', '192.0.2.0/24', '08:00:2b:01:02:03', '[1,5)', '(1,2.5)', '"a, \"b\""=>"N>1"');
INSERT INTO texts (region, id) VALUES ('us', 2);
INSERT INTO lists VALUES
  (1, '{1,NULL,3}', '{9223372036854775807}', '{a,"b c",NULL}', '{t,f}', '{1.50,-2}', '{0.1}', '{2024-02-29}', '{"2024-02-29 23:59:59.5"}',
   '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}'),
  (2, '{}', NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO keyed VALUES (1, 1, repeat('x', 3000), decode(repeat('ab', 3000), 'hex')), (2, 2, 'short', '');
BEGIN;
UPDATE numbers SET price = price + 1, small = NULL WHERE id < 3;
UPDATE texts SET id = 7 WHERE id = 2;
DELETE FROM times WHERE id = 1;
COMMIT;
UPDATE keyed SET n = 5 WHERE id = 1;
UPDATE keyed SET id = 3 WHERE id = 1;
DELETE FROM keyed WHERE id = 2;
INSERT INTO "odd-name" VALUES (1, 'a');
UPDATE "odd-name" SET "a b" = 2;
DELETE FROM "odd-name";
TRUNCATE lists;
INSERT INTO numbers (id, plain) VALUES (999, 0);
