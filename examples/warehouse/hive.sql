create database if not exists ods;
create database if not exists dwb;
create table ods.ods_user (
    user_id bigint, name string, city string, balance decimal(20, 2), birthday date, created timestamp
) partitioned by (dt string, after_id bigint) stored as avro;
create table dwb.dwb_user (
    user_id bigint, name string, city string, balance decimal(20, 2), birthday date, created timestamp
) partitioned by (dt string, after_id bigint) stored as parquet;
