-- One binlog of about 1 GB: 100,000 small transactions, and 3,000,000 row changes in large ones.
FLUSH BINARY LOGS;
CALL bench.oltp(100000);
SET sql_log_bin = 0;
TRUNCATE bench.t;
SET sql_log_bin = 1;
CALL bench.bulk(300);
FLUSH BINARY LOGS;
