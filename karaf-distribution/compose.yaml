# Keeps a copy of a MySQL database in PostgreSQL. Build the archive first, and then run:
#
#   PASSWORD=a-long-password docker compose up --build

services:
  source:
    image: mysql:8.4
    environment:
      MYSQL_ROOT_PASSWORD: ${PASSWORD:?choose a password for all accounts}
      MYSQL_DATABASE: shop
      MYSQL_USER: cdc
      MYSQL_PASSWORD: ${PASSWORD}
    configs:
      - source: shop
        target: /docker-entrypoint-initdb.d/shop.sql
    healthcheck:
      test: [CMD, mysqladmin, ping, --host=127.0.0.1]
      interval: 5s
      start_period: 2m

  copy:
    image: postgres:18
    environment:
      POSTGRES_USER: copier
      POSTGRES_PASSWORD: ${PASSWORD}
      POSTGRES_DB: reports

  cistern:
    build: .
    depends_on:
      source:
        condition: service_healthy
    read_only: true
    stop_grace_period: 1m
    ports:
      - 127.0.0.1:8181:8181
    volumes:
      - cistern:/var/lib/cistern
    environment:
      CISTERN_ADMIN_PASSWORD: ${PASSWORD}
      DATABASE_PASSWORD: ${PASSWORD}
      CISTERN_FEATURES: cistern-sink-jdbc
      CISTERN_STORE_SHOP: |
        url = mysql://source:3306
        user = cdc
        password = $$[env:DATABASE_PASSWORD]
        include = shop.*
        start = snapshot
      CISTERN_SINK_COPY: |
        store = shop
        url = jdbc:postgresql://copy:5432/reports
        user = copier
        password = $$[env:DATABASE_PASSWORD]

configs:
  shop:
    content: |
      GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO cdc;
      CREATE TABLE shop.orders (id INT PRIMARY KEY, total DECIMAL(10, 2));
      INSERT INTO shop.orders VALUES (1, 9.90);

volumes:
  cistern:
