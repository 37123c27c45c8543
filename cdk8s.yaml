language: typescript
app: npx ts-node examples/sharded-service/main.ts
keelson:
  stack: shop
  namespace: shop
