listen: 0.0.0.0:9084
metastore:
  uris: [thrift://metastore:9083]
admin:
  listen: 0.0.0.0:9085
  token-file: /run/secrets/admin-token
policy: policy.yaml
