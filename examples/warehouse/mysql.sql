create table user (
    user_id bigint primary key,
    name varchar(40),
    city varchar(40),
    balance decimal(20, 2),
    birthday date,
    created datetime(3)
);
create table import_log (
    import_id bigint auto_increment primary key,
    table_name varchar(64),
    last_id bigint,
    import_status smallint,
    create_time datetime,
    end_time datetime
);
insert into user values
    (1, '张三', '北京', 10.50, '1990-02-28', '2024-02-29 08:00:00.123'),
    (2, 'O''Hara', 'Dublin', -3.00, '1969-12-31', '2023-12-31 23:59:59'),
    (5, null, null, null, null, null);
