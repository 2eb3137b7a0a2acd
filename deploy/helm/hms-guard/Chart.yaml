apiVersion: v2
name: hms-guard
description: A fleet of guard proxies for the Apache Hive metastore
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.21.0-0"
