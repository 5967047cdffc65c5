"""Operations. They take recordings and return data; none prints, and none branches on a dialect's name."""
