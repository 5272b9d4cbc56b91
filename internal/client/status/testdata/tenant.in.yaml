namespace: shop
forbidden: [clusterregistrations, pendingremovals]
